/** The zod building blocks of every file in a home, with messages written for the person who made the mistake. */
import { z } from 'zod';
import { isRecord, shorten } from '../system/text.ts';
import { isZone } from '../system/zones.ts';
import { DURATION_HINT, MAX_TIMER_MS, parseDuration } from './duration.ts';
import { failure, type Locate, type Parsed } from './problems.ts';
import { VARIABLE } from './secrets.ts';
import { folded, isAmbiguousNumber, parseDecimal, parseTruth, parseWhole } from './spellings.ts';
import { closest, unknown } from './suggest.ts';
import { REACHES, RISKS, ROUTES } from './words.ts';

/** An object that refuses any other key, and suggests the likely one. A key with no value counts as absent. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  const stranger = z.custom(() => false, {
    error: ({ path }) => unknown('key', String(path?.at(-1)), Object.keys(shape)),
  });
  const strict = z.object(shape).catchall(stranger) as unknown as z.ZodObject<Shape>;
  const read = ([key, field]: [string, unknown]) =>
    field === null ? [] : [[key, meant(field, shape[key])] as const];
  return z.preprocess(
    (value) => (isRecord(value) ? Object.fromEntries(Object.entries(value).flatMap(read)) : value),
    strict,
  );
}

/** `yes` where true or false belongs, and one of a few words in any letter case. */
function meant(value: unknown, schema: z.core.$ZodType | undefined): unknown {
  if (typeof value !== 'string' || !schema) return value;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if ('innerType' in def) return meant(value, def.innerType);
  if (def.type === 'boolean') return parseTruth(value) ?? value;
  return def.type === 'enum' && Object.hasOwn(def.entries, folded(value)) ? folded(value) : value;
}

export const oneOrMany = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => {
    const many: unknown = typeof value === 'string' ? [value] : value;
    return Array.isArray(many) ? many.map((one) => meant(one, item)) : many;
  }, z.array(item));

/** Items that hold no comma, so that `a, b` is a list also without its brackets. */
export const listed = <Item extends z.ZodType>(item: Item) =>
  z
    .preprocess(
      (value) =>
        typeof value === 'string' && value.includes(',') ? value.split(',').map((one) => one.trim()) : value,
      oneOrMany(item),
    )
    .meta({ anyOf: item instanceof z.ZodEnum ? [{ type: 'string', pattern: ',' }] : [] });

/** A number, also when it arrives as text: through `${NAME}`, in quotes, or with a decimal comma. */
export const numeric = (number: z.ZodNumber) =>
  z.preprocess((value, context) => {
    if (typeof value !== 'string') return value;
    const typed = value.trim();
    const parsed = number.format === 'safeint' ? parseWhole(typed) : parseDecimal(typed);
    if (parsed === undefined && isAmbiguousNumber(typed)) {
      const message = `${show(typed)} can be read two ways; write a point before decimals, and nothing between thousands`;
      context.addIssue({ code: 'custom', message });
    }
    return parsed ?? value;
  }, number);

export const text = z.string().trim().min(1, 'must not be empty');

/** What one file calls something by, and another refers to. An accent may be one character or two, so it is made one. */
export const name = text.normalize();

export const names = listed(name);

const UNSET = new RegExp(String.raw`^\$\{${VARIABLE}\}$`, 'u');

/** A `${NAME}` that nothing has filled. It stops a hub, and must not stop a command that only reads, so a field lets it pass. */
export const isUnset = (value: unknown): boolean => typeof value === 'string' && UNSET.test(value);

/** Text of this form, or a `${NAME}` that is not set. */
export const textLike = (form: RegExp, hint: string) =>
  text.refine((given) => isUnset(given) || form.test(given), hint);

export const usd = numeric(z.number().nonnegative());

const DURATION_FORM = {
  type: 'string',
  pattern: String.raw`^\s*[\d.,]+\s*[A-Za-z]`,
  patternErrorMessage: DURATION_HINT,
};

/** In milliseconds. */
export const duration = z
  .unknown()
  .meta({ anyOf: [DURATION_FORM] })
  .transform((value, context) => {
    const ms = typeof value === 'string' ? parseDuration(value) : undefined;
    if (ms !== undefined) return ms;
    const message =
      value === undefined ? `required; ${DURATION_HINT}` : `${DURATION_HINT}, not ${show(value)}`;
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });

export const timeout = duration.refine(
  (ms) => ms > 0 && ms <= MAX_TIMER_MS,
  'must be above zero and at most 24d',
);

export const timezone = z.string().superRefine((zone, context) => {
  if (!isZone(zone)) {
    const likely = closest(shorten(zone, 80), Intl.supportedValuesOf('timeZone'));
    const hint = likely ? `did you mean "${likely}"?` : 'expected a name such as America/Santiago';
    context.addIssue({ code: 'custom', message: `unknown time zone ${show(zone)}; ${hint}` });
  }
});

export const httpUrl = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// address' });

/** Such an address is often a secret. */
export const secretUrl = z
  .string()
  .refine((url) => isUnset(url) || httpUrl.safeParse(url).success, 'expected an http:// or https:// address');

export const headers = z.record(
  z.string().regex(/^[\w-]+$/, "a header's name has only letters, digits, - and _"),
  z.string().regex(/^[\x20-\x7e]*$/, 'holds a line break or a character that is not ASCII'),
);

const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected text, a number, true or false');

/** What the owner's tool files and `commands` have in common. */
export const toolFields = {
  description: text.max(4096),
  risk: z.enum(RISKS),
  timeout,
  retryable: z.boolean().optional(),
  routes: listed(z.enum(ROUTES)).optional(),
  trusted: z.boolean().default(false),
  publishable: z.boolean().default(false),
  reach: z.enum(REACHES).optional(),
  poll: z.boolean().default(false),
  only: z
    .record(
      z.string(),
      z.preprocess((value) => [value].flat(), z.array(scalar)),
    )
    .optional(),
};

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  locate: Locate,
): Parsed<z.output<Schema>> {
  const result = schema.safeParse(value, { error: plainWords });
  if (result.success) return { ok: true, value: result.data };
  return failure(...result.error.issues.map(({ path, message }) => locate(path, message)));
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

export function plainWords(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'required';
      return `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}, not ${show(issue.input)}`;
    case 'invalid_value':
      if (issue.input === undefined) return `required; expected one of: ${issue.values.join(', ')}`;
      return unknown(
        'value',
        typeof issue.input === 'string' ? issue.input : show(issue.input),
        issue.values.map(String),
      );
    case 'invalid_key':
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

// Lists and objects are named rather than printed: a secret may have been filled into them.
function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(shorten(value, 60));
  if (typeof value === 'object' && value !== null)
    return Array.isArray(value) ? 'a list' : 'keys with values';
  return typeof value === 'function' ? 'a function' : String(value);
}
