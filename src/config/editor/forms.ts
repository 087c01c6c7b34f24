/**
 * The ways in which a field may be written, as JSON Schemas. Zod's own conversion gives only what is left after each
 * `preprocess`, so an editor would underline `tools: search` and `port: ${PORT}`.
 */
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isRecord } from '../../system/text.ts';
import { type JsonSchema, listOf, without } from '../json-schema.ts';
import type { Path } from '../problems.ts';
import { FALSE_WORDS, TRUE_WORDS } from '../spellings.ts';
import { isText } from '../yaml-text.ts';

type Schema = z.core.$ZodType;

export interface Place {
  /** A list's item is 0, and an entry that the owner names is `*`. */
  path: Path;
  /** Whether `${NAME}` is filled in this file. */
  hasSecrets: boolean;
  describe(path: Path): string | undefined;
}

const defOf = (schema: Schema) => (schema as z.core.$ZodTypes)._zod.def;

const below = (place: Place, step: PropertyKey): Place => ({ ...place, path: [...place.path, step] });

export function anyOf(forms: JsonSchema[]): JsonSchema {
  const distinct = forms.filter(
    (form, index) => forms.findIndex((one) => isDeepStrictEqual(one, form)) === index,
  );
  if (distinct.length === 1) return { ...distinct[0] };
  const areBare = distinct.every((form) => Object.keys(form).join() === 'type');
  return areBare ? { type: [...new Set(distinct.flatMap(({ type }) => type))] } : { anyOf: distinct };
}

/** A schema whose forms cannot be seen from outside lists them, with `.meta({ anyOf })`. */
export const formsOf = (schema: Schema, place: Place): JsonSchema[] => [
  ...visibleForms(schema, place),
  ...listOf(z.globalRegistry.get(schema)?.anyOf)
    .filter(isRecord)
    .flatMap((form) => spellingsOf(form, place)),
];

function visibleForms(schema: Schema, place: Place): JsonSchema[] {
  const def = defOf(schema);
  if ('innerType' in def) return formsOf(def.innerType, place);
  switch (def.type) {
    case 'object':
      return [objectForm(def.shape, place)];
    case 'record': {
      const additionalProperties = anyOf(formsOf(def.valueType, below(place, '*')));
      return [{ type: 'object', additionalProperties }];
    }
    case 'array':
      return [{ type: 'array', items: anyOf(formsOf(def.element, below(place, 0))) }];
    case 'union':
      return def.options.flatMap((option) => formsOf(option, place));
    case 'pipe':
      return defOf(def.in).type === 'transform'
        ? [...formsOf(def.out, place), ...shortForms(def.in, def.out, place)]
        : formsOf(def.in, place);
    case 'unknown':
    case 'custom':
      return z.globalRegistry.get(schema)?.anyOf ? [] : [{}];
    case 'string':
      // Its checks see it trimmed and with its secrets filled in, which an editor does not.
      return [{ type: isText(place.path) ? ['string', 'number', 'boolean'] : 'string' }];
    default:
      return spellingsOf(without(z.toJSONSchema(schema, { target: 'draft-7' }), ['$schema']), place);
  }
}

function objectForm(shape: z.core.$ZodShape, place: Place): JsonSchema {
  const entries = Object.entries(shape).map(([key, schema]) => {
    const absent = z.safeParse(schema, undefined);
    const forms = formsOf(schema, below(place, key));
    const json = {
      description: place.describe([...place.path, key]),
      ...anyOf(absent.success ? [...forms, { type: 'null' }] : forms),
      ...(isShownAsTyped(absent.data, forms) && { default: absent.data }),
    };
    return { key, json, isRequired: !absent.success };
  });
  const required = entries.filter(({ isRequired }) => isRequired).map(({ key }) => key);
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(({ key, json }) => [key, json])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

/** A duration's default is in milliseconds by now, and a zone's is that of this machine. */
const isShownAsTyped = (value: unknown, [{ type, enum: choices } = {}]: JsonSchema[]): boolean =>
  typeof value === (type === 'integer' ? 'number' : type) &&
  (typeof value !== 'string' || choices !== undefined) &&
  typeof value !== 'object';

const SAMPLES = { string: 'sample', number: 7, array: ['sample'], object: { sample: 7 } };

/** Each kind of value is given to the function that expands short forms, to see where in the long form it lands. */
function shortForms(expand: Schema, long: Schema, place: Place): JsonSchema[] {
  const moved = Object.entries(SAMPLES).flatMap(([type, sample]): JsonSchema[] => {
    const expanded = z.parse(expand, sample);
    if (expanded === String(SAMPLES.number)) return [{ type }];
    const parts = typeof expanded === 'object' && expanded !== null ? Object.entries(expanded) : [];
    const [key] = parts.find(([, part]) => part === sample) ?? [];
    const part = key === undefined ? undefined : partOf(long, key);
    const forms = part ? formsOf(part, below(place, Array.isArray(expanded) ? 0 : (key ?? ''))) : [];
    return forms.flatMap((form): JsonSchema[] => {
      if (form.type === 'integer') return type === 'number' ? [form] : [];
      return [form.type ?? type].flat().includes(type) ? [{ ...form, type }] : [];
    });
  });
  const switches = [true, false].filter((value) => {
    const expanded = z.parse(expand, value);
    return expanded !== value && z.safeParse(long, expanded).success;
  });
  return [...moved, ...(switches.length > 0 ? [{ type: 'boolean', enum: switches }] : [])];
}

function partOf(schema: Schema, key: string): Schema | undefined {
  const def = defOf(schema);
  if ('innerType' in def) return partOf(def.innerType, key);
  if (def.type === 'pipe') return partOf(defOf(def.in).type === 'transform' ? def.out : def.in, key);
  if (def.type === 'array') return def.element;
  if (def.type === 'record') return def.valueType;
  return def.type === 'object' ? def.shape[key] : undefined;
}

const inAnyCase = (words: unknown[]): string =>
  words
    .map((word) => String(word).replace(/\p{L}/gu, (letter) => `[${letter}${letter.toUpperCase()}]`))
    .join('|');

/** A number, a truth or one of a few words, and the text that is read as it. */
function spellingsOf(form: JsonSchema, { hasSecrets }: Place): JsonSchema[] {
  const choices = form.type === 'string' ? listOf(form.enum) : [];
  const [spelt, expected] =
    form.type === 'number' || form.type === 'integer'
      ? [String.raw`-?[\d.,_\s]+`, 'a number']
      : form.type === 'boolean' && !form.enum
        ? [inAnyCase([...TRUE_WORDS, ...FALSE_WORDS]), 'true or false']
        : [inAnyCase(choices), `one of: ${choices.join(', ')}`];
  const secret = hasSecrets ? String.raw`|\$\{` : '';
  if (typeof form.pattern === 'string') return [{ ...form, pattern: form.pattern + secret }];
  if (spelt === '') return [form];
  return [
    form,
    { type: 'string', pattern: `^(${spelt})$${secret}`, patternErrorMessage: `Expected ${expected}.` },
  ];
}
