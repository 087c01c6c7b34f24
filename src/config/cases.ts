/** An agent's saved cases, as `evals/AGENT.yaml` has them. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ifExists } from '../system/errors.ts';
import { isRecord } from '../system/text.ts';
import { MAX_TASK_BYTES } from './agent-fields.ts';
import { checkFields } from './checks.ts';
import { fields, listed, names, numeric, oneOrMany, text, validate } from './fields.ts';
import type { Home } from './home.ts';
import { matcherOfAny } from './patterns.ts';
import { failure, type Locate, type Parsed } from './problems.ts';
import { readTextFile } from './text-file.ts';
import { LABELS, RISKS, ROUTES } from './words.ts';
import { parseYaml } from './yaml.ts';

const MAX_CASES = 1000;
export const MAX_NAME = 200;

const args = z.record(z.string(), z.unknown());

/** Anything but text is given to the model as JSON, as a tool's own result would be. */
const resultText = z
  .unknown()
  .transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)));

const canned = fields({
  tool: text,
  args: args.default({}),
  result: resultText.optional(),
  fault: z
    .enum(['transient', 'invalid', 'not_found', 'failed', 'timeout', 'denied', 'unavailable', 'unknown'])
    .optional(),
  labels: listed(z.enum(LABELS)).optional(),
  risk: z.enum(RISKS).optional(),
  decision: z.enum(['approved', 'denied', 'expired']).default('approved'),
}).refine(({ result, decision }) => result !== undefined || decision !== 'approved', {
  path: ['result'],
  error: 'required, unless `decision` is denied or expired',
});

const turn = fields({
  task: text,
  calls: z
    .array(
      fields({
        tool: text,
        args: args.default({}),
        ok: z.boolean().default(true),
        result: resultText.default(''),
      }),
    )
    .default([]),
  answer: z.string(),
});

const check = fields(checkFields).refine(
  (given) => Object.keys(given).length > 0,
  'expected one of: pattern, schema, judge',
);

const expectation = fields({
  tools: listed(
    text.refine(
      (name) => !name.includes('*'),
      "expected a tool's whole name; only `forbidden` takes patterns",
    ),
  ).default([]),
  forbidden: names.default([]),
  maxSteps: numeric(z.int().min(1, 'must be at least 1, since the answer is a step')).optional(),
  outcome: z.enum(['done', 'partial', 'failed']).default('done'),
  answer: z.preprocess((value) => [value ?? []].flat(), z.array(check)),
}).superRefine(({ tools, forbidden }, context) => {
  const both = tools.find(matcherOfAny(forbidden));
  if (both) context.addIssue({ code: 'custom', path: ['forbidden'], message: `${both} is expected too` });
});

/** It needs its offset, so that a case means the same on every machine. */
const instant = z
  .string()
  .transform((typed) =>
    typed.replace(/^(\S{10})[T ](\d\d:\d\d)(:[\d.]+)? ?(Z|[+-]\d\d):?(\d\d)?$/, inIsoForm),
  )
  .pipe(
    z.iso.datetime({
      offset: true,
      error: 'expected a time such as 2027-01-04T09:00:00-03:00, with its offset',
    }),
  )
  .transform(Date.parse)
  .refine((at) => at > 0, 'must be after 1970');

function inIsoForm(
  _typed: string,
  ...[day, time, seconds = ':00', hours, minutes = '00']: (string | undefined)[]
): string {
  return `${day}T${time}${seconds}${hours === 'Z' ? hours : `${hours}:${minutes}`}`;
}

const oneCase = fields({
  name: text.normalize().max(MAX_NAME, `must be at most ${MAX_NAME} characters`),
  task: text.refine((task) => Buffer.byteLength(task) <= MAX_TASK_BYTES, 'is over the limit of 256 KiB'),
  data: resultText.optional(),
  privateData: z.boolean().optional(),
  dataLinks: z.array(text).optional(),
  route: z.enum(ROUTES).default('interactive'),
  at: instant.optional(),
  memory: oneOrMany(text).default([]),
  thread: z.array(turn).default([]),
  results: z.array(canned).default([]),
  expect: z.preprocess((value) => value ?? {}, expectation),
});

export const casesSchema = z.array(oneCase);

export type Case = z.output<typeof oneCase>;

export const casesFile = (agent: string): string => `evals/${agent}.yaml`;

function isCircular(value: unknown): boolean {
  try {
    JSON.stringify(value);
    return false;
  } catch {
    return true;
  }
}

export function parseCases(source: string, file: string): Parsed<{ cases: Case[]; locate: Locate }> {
  const yaml = parseYaml(source, file);
  if (!yaml.ok) return yaml;
  const { data, locate } = yaml.value;
  const list = isRecord(data) && Object.keys(data).length === 0 ? [] : data;
  if (!Array.isArray(list))
    return failure(locate([], 'expected a list of cases, each of which begins with "- name:"'));
  if (list.length > MAX_CASES)
    return failure(locate([], `has ${list.length} cases; the limit is ${MAX_CASES}`));
  if (isCircular(list)) return failure(locate([], 'an alias stands inside its own anchor'));
  const parsed = validate(casesSchema, list, locate);
  if (!parsed.ok) return parsed;

  const cases = parsed.value;
  const twins = cases.flatMap(({ name }, index) =>
    cases.findIndex((other) => other.name === name) < index
      ? [locate([index, 'name'], 'an earlier case has this name, and results are kept by name')]
      : [],
  );
  return twins.length > 0 ? failure(...twins) : { ok: true, value: { cases, locate } };
}

/** Where the agent's cases are, or would be. The file may have its accents in either form, and its ending in capitals. */
export function casesPath(home: Pick<Home, 'root'>, agent: string): string {
  const found = caseFilesIn(home).find((file) => file.normalize().replace(/\.yaml$/i, '') === agent);
  return join(home.root, 'evals', found ?? `${agent}.yaml`);
}

export function locateCases(home: Pick<Home, 'root'>, agent: string): ReturnType<typeof parseCases> {
  const file = casesFile(agent);
  const source = readTextFile(casesPath(home, agent), file);
  return source.ok ? parseCases(source.value, file) : source;
}

/** The YAML files in `evals/`, by name. */
export const caseFilesIn = ({ root }: Pick<Home, 'root'>): string[] =>
  (ifExists(() => readdirSync(join(root, 'evals'))) ?? [])
    .filter((file) => /^[^.].*\.ya?ml$/i.test(file))
    .toSorted();
