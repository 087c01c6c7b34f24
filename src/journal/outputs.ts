/** What an agent's runs leave for later ones: its last output, and what its watch last saw. Each is stored with the run's end. */
import { z } from 'zod';
import type { Redis } from '../store/connection.ts';
import { FORMAT, refuseNewer } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { propertyOf } from '../system/errors.ts';
import { shorten } from '../system/text.ts';
import { type Sighting, sighting } from './events.ts';
import { heritage } from './heritage.ts';
import { errandsAndCalls, gotSomewhere, isWriteMade, type RunState, yieldOf } from './run-state.ts';

export const MAX_OUTPUT_CHARS = 200_000;

const output = z.object({ text: z.string(), at: z.number(), runId: z.string().optional(), heritage });

export type Output = z.infer<typeof output>;

export const stored = (record: Output | Sighting | undefined): string =>
  record ? JSON.stringify({ v: FORMAT, ...record }) : '';

async function read<Kept>(
  redis: Redis,
  key: string,
  agent: string,
  schema: z.ZodType<Kept>,
): Promise<Kept | undefined> {
  const text = await redis.hget(key, agent);
  if (text === null) return undefined;
  const record: unknown = JSON.parse(text);
  refuseNewer(propertyOf(record, 'v'), key);
  return schema.parse(record);
}

export const lastOutput = (redis: Redis, agent: string): Promise<Output | undefined> =>
  read(redis, keys.outputs, agent, output);

export const lastSighting = (redis: Redis, agent: string): Promise<Sighting | undefined> =>
  read(redis, keys.watched, agent, sighting);

/** For an output that no run of this home wrote, and that therefore has both labels. False if the agent has one already. */
export async function seedOutput(
  redis: Redis,
  agent: string,
  given: Pick<Output, 'text' | 'at'>,
): Promise<boolean> {
  const [text, source] = [shorten(given.text, MAX_OUTPUT_CHARS), `the imported output of ${agent}`];
  const behind = { untrusted: [source], private: [source], quotes: [{ source, text }], links: [] };
  return (await redis.hsetnx(keys.outputs, agent, stored({ text, at: given.at, heritage: behind }))) === 1;
}

/**
 * A change counts as seen once it has been dealt with. After a run that failed, the watch finds it again, unless that run
 * has acted on it, or may have: the next would do the same once more.
 */
export function sightingOf(run: RunState): Sighting | undefined {
  const { outcome } = run.ended ?? {};
  const hasActed = errandsAndCalls(run).some(
    (call) => call.id !== 'before' && (isWriteMade(call) || call.result?.fault === 'unknown'),
  );
  const isDealtWith = outcome === 'done' || (outcome === 'partial' && gotSomewhere(run)) || hasActed;
  return isDealtWith ? yieldOf(run, 'watch')?.seen : undefined;
}
