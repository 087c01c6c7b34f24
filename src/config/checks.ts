/** What an answer can be held to: in an agent's `verify`, and in its saved cases. */
import { z } from 'zod';
import { messageOf } from '../system/errors.ts';
import { isRecord } from '../system/text.ts';
import { fields, listed, names, numeric, text, timeout } from './fields.ts';
import { slipsIn } from './json-schema.ts';
import { ROUTES, type Route } from './words.ts';

const KINDS = ['pattern', 'schema', 'command', 'judge'] as const;
const MOST_CHECKS = 20;

/** Flags are written first, as in `(?i)total`. */
export function compilePattern(written: string): RegExp {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(written) ?? [];
  const source = written.slice(prefix.length);
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses an escape that is not needed, such as `\-`, and people write those.
    return new RegExp(source, flags);
  }
}

const criteria = text.max(8000);

const models = names.refine(({ length }) => length > 0, 'name at least one model');

export const pattern = z
  .string()
  .normalize()
  .min(1, 'must not be empty')
  .max(2000)
  .refine(
    (source) => !/^\/\^|[^\\]\$\/[a-z]*$/.test(source),
    'write it without slashes, and with any flags first, as in (?i)^total',
  )
  .superRefine((source, context) => {
    try {
      compilePattern(source);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

export const checkFields = {
  pattern: pattern.optional(),
  schema: z
    .record(z.string(), z.unknown())
    .superRefine((schema, context) => {
      for (const message of slipsIn(schema)) context.addIssue({ code: 'custom', message });
    })
    .optional(),
  /** What the judge is to look for. */
  judge: criteria.optional(),
};

const check = fields({
  ...checkFields,
  command: z
    .array(z.string(), {
      error: 'expected the program and its arguments as a list, such as [./check.sh]; there is no shell',
    })
    .min(1, 'name a program')
    .optional(),
  /** The judge's, first choice first. */
  model: models.optional(),
  /** The command's. */
  timeout: timeout.optional(),
  routes: listed(z.enum(ROUTES))
    .refine((routes) => routes.length > 0, 'name at least one route')
    .optional(),
}).superRefine((given, context) => {
  const refuse = (message: string, ...path: string[]): void =>
    context.addIssue({ code: 'custom', message, path });
  if (KINDS.every((kind) => given[kind] === undefined)) refuse(`expected one of: ${KINDS.join(', ')}`);
  if (given.model && given.judge === undefined) refuse('is for a `judge`', 'model');
  if (given.timeout && !given.command) refuse('is for a `command`', 'timeout');
});

export type Check = z.output<typeof check>;

/** `false` takes away what `defaults` gave. */
export const verifyField = z.preprocess(
  (value) => (value === false ? [] : isRecord(value) ? [value] : value),
  z
    .array(check, { error: `expected a check such as { pattern: "^Total" }, a list of them, or false` })
    .max(MOST_CHECKS, `has over ${MOST_CHECKS} checks`),
);

export const judgeField = z.preprocess(
  (value) => (typeof value === 'boolean' ? (value ? {} : { share: 0 }) : value),
  fields({
    model: models.optional(),
    share: numeric(z.number().min(0).max(1, 'must be from 0 to 1, such as 0.1 for a tenth')).optional(),
    criteria: criteria.optional(),
  }),
);

export const checksOn = (route: Route, checks: readonly Check[]): Check[] =>
  checks.filter(({ routes }) => routes?.includes(route) ?? true);
