/** What `eval` keeps of an agent, in `data/evals/AGENT.json`: its last result, and the last accepted one of each case. */
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../../src/config/home.ts';
import { FORMAT, parseStored } from '../../src/store/format.ts';
import { ifExists, Obstacle } from '../../src/system/errors.ts';

/** `worse` was accepted before. `unknown` could not be told, for want of a model or of money. */
export const STATUSES = ['passed', 'failed', 'worse', 'unknown'] as const;
export type Status = (typeof STATUSES)[number];

/** What an agent was made of, in digests: each part by its name, such as `the instructions`, and each tool. */
const makeup = z.object({ parts: z.record(z.string(), z.string()), tools: z.record(z.string(), z.string()) });

const accepted = z.object({
  name: z.string(),
  /** Of the case as it was then. */
  digest: z.string(),
  at: z.number(),
  version: z.string(),
  makeup,
  steps: z.number(),
});

/** Of the cases that expect tools: in how many the router showed them all, and in how many all were called. */
const selection = z.object({ cases: z.number(), shown: z.number(), called: z.number() });

const last = z.object({
  at: z.number(),
  version: z.string(),
  cases: z.array(z.object({ name: z.string(), status: z.enum(STATUSES) })),
  selection,
});

const kept = z.object({ last: last.optional(), accepted: z.array(accepted) });

export type Makeup = z.infer<typeof makeup>;
export type Accepted = z.infer<typeof accepted>;
export type Selection = z.infer<typeof selection>;
export type LastEval = z.infer<typeof last>;
export type Kept = z.infer<typeof kept>;

const pathOf = ({ data }: Pick<Home, 'data'>, agent: string): string => join(data, 'evals', `${agent}.json`);

export function readKept(home: Pick<Home, 'data'>, agent: string): Kept {
  const path = pathOf(home, agent);
  const json = ifExists(() => readFileSync(path, 'utf8'));
  try {
    return json === undefined ? { accepted: [] } : parseStored(kept, json, path);
  } catch (error) {
    if (error instanceof Obstacle) throw error;
    throw new Obstacle(`${path} is damaged. Delete it, and the next eval sets new baselines.`);
  }
}

/** The last eval of all the agent's cases, if there has been one. */
export const lastEval = (home: Pick<Home, 'data'>, agent: string): LastEval | undefined =>
  readKept(home, agent).last;

export function keep(home: Pick<Home, 'data'>, agent: string, results: Kept): void {
  const path = pathOf(home, agent);
  const draft = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, `${JSON.stringify({ v: FORMAT, ...results })}\n`, { flush: true });
  renameSync(draft, path);
}
