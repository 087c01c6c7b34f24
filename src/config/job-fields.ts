/** The fields by which an agent runs a program, watches a source, reads an output or follows another agent. */
import { z } from 'zod';
import { isRecord } from '../system/text.ts';
import { pattern } from './checks.ts';
import { fields, httpUrl, listed, name, numeric, oneOrMany, text, timeout } from './fields.ts';
import { OUTCOMES } from './words.ts';

const MOST_ARGUMENTS = 1000;
const MOST_NAMES = 50;

const NO_SHELL =
  'expected the program and its arguments as a list, such as [df, -h]; there is no shell, so for a pipe write [sh, -c, "…"]';

/** A file's numbers arrive as they were typed. Of one from elsewhere, only a whole one has lost no digit. */
const word = z.preprocess(
  (value) => (Number.isSafeInteger(value) || typeof value === 'boolean' ? String(value) : value),
  z.string({ error: 'expected text; put it in quotes' }).refine((one) => !one.includes('\0'), 'holds a NUL'),
);

const argv = z
  .array(word, { error: NO_SHELL })
  .max(MOST_ARGUMENTS, `has over ${MOST_ARGUMENTS} arguments`)
  .refine(([program = '']) => program.trim() !== '', 'name a program');

const labelFields = { trusted: z.boolean().optional(), publishable: z.boolean().optional() };

const programFields = {
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not the name of a variable'), word).optional(),
  cwd: text.optional(),
  okExit: z
    .preprocess((value) => [value].flat(), z.array(numeric(z.int().min(0).max(255))).min(1))
    .optional(),
  timeout: timeout.optional(),
  ...labelFields,
};

const program = fields({ run: argv, ...programFields });

export type Program = z.output<typeof program>;

/** `false` takes away what `defaults` gave. */
const orNone = <Schema extends z.ZodType>(schema: Schema, expand = (value: unknown): unknown => value) =>
  z.preprocess((value) => (value === false ? undefined : expand(value)), schema.optional()).optional();

const watch = fields({
  url: httpUrl.optional(),
  run: argv.optional(),
  ...programFields,
  ignore: oneOrMany(pattern)
    .refine((all) => all.length <= MOST_NAMES, `has over ${MOST_NAMES} patterns`)
    .optional(),
}).superRefine((given, context) => {
  if ((given.url === undefined) === (given.run === undefined))
    context.addIssue({ code: 'custom', message: 'expected either `url` or `run`' });
  for (const key of ['env', 'cwd', 'okExit'] as const)
    if (given.url && given[key]) context.addIssue({ code: 'custom', message: 'is for `run`', path: [key] });
});

export type Watch = z.output<typeof watch>;

const names = z.preprocess(
  (value) => (value === false ? [] : value),
  listed(name).refine((all) => all.length <= MOST_NAMES, `has over ${MOST_NAMES} names`),
);

const asProgram = (value: unknown): unknown => (isRecord(value) ? value : { run: value });

/** Other text, such as `df -h`, is a program that was not written as a list. */
const isAddress = (value: unknown): boolean => typeof value === 'string' && /^(\S*|\w+:\/\/.*)$/s.test(value);

export const jobFields = {
  command: orNone(program, asProgram),
  before: orNone(program, asProgram),
  watch: orNone(watch, (value) => (isAddress(value) ? { url: value } : asProgram(value))),
  outputs: names.optional(),
  after: orNone(fields({ agent: name, on: listed(z.enum(OUTCOMES)).optional() }), (value) =>
    typeof value === 'string' ? { agent: value } : value,
  ),
  persona: names.optional(),
};
