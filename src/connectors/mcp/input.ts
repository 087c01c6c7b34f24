/** A server's schema as a tool's input. The server checks each call itself, so this may allow more than it does. */

import { mapSubschemas, patternSlip, without } from '../../config/json-schema.ts';
import { sha256 } from '../../system/digest.ts';
import { count, isRecord, shorten, textsWithin } from '../../system/text.ts';
import type { JsonSchema } from '../../tools/declaration.ts';
import { stripped } from './foreign-text.ts';
import { portableSchema } from './portable-schema.ts';

const MOST = { description: 1024, word: 256, schema: 48_000 };

const SHAPES = ['type', 'properties', 'required', 'items', 'anyOf', 'additionalProperties'];
const FIGURES = /^((min|max)(imum|Length|Items)|exclusive(Min|Max)imum)$/;
const LITERALS = ['enum', 'const', 'default', 'format', 'pattern'];

export interface ServerInput {
  /** What the model is shown. */
  shown: JsonSchema;
  /** What its arguments are checked against. */
  checked: JsonSchema;
  /** The server's own name for each argument. */
  names: Map<string, string>;
}

/** A name that providers take. It depends on no other name, so a tool that comes or goes renames none. */
export function legalName(name: string, room: number, illegal: RegExp): string {
  const legal = name.normalize('NFD').replace(/\p{M}/gu, '').replace(illegal, '_');
  return legal === name && name !== '' && name.length <= room
    ? name
    : `${legal.slice(0, room - 7)}_${sha256(name).slice(0, 6)}`;
}

/** Anthropic refuses an argument such as `$filter` or `ids[]`. */
export const argumentName = (name: string): string => legalName(name, 64, /[^\w.-]/g);

/** @throws if it is of no use as a tool's input. */
export function inputOf(declared: unknown): ServerInput {
  if (!isRecord(declared)) throw new Error('it has no inputSchema');
  const { properties, required, ...rest } = cleaned(portableSchema(declared));
  if (!isRecord(properties)) throw new Error('its `properties` is not an object');
  const names = new Map(Object.keys(properties).map((name) => [argumentName(name), name]));
  const shown = {
    ...rest,
    properties: Object.fromEntries([...names].map(([legal, name]) => [legal, properties[name]])),
    ...(Array.isArray(required) && { required: required.map(String).map(argumentName) }),
  };
  if (JSON.stringify(shown).length > MOST.schema)
    throw new Error(`its schema has more than ${count(MOST.schema, 'character')}`);
  return { shown, checked: forChecking(shown), names };
}

const isPlain = (value: unknown): boolean =>
  textsWithin(value, true).every((text) => text.length <= MOST.word && stripped(text) === text);

/** Keeps only the keywords that say how to call. A value cannot be mended as prose can, so one that hides something is dropped. */
function cleaned(given: JsonSchema): JsonSchema {
  const { oneOf, ...schema } = mapSubschemas(given, cleaned);
  const names = [Object.keys(isRecord(schema.properties) ? schema.properties : {}), schema.required];
  if (!isPlain(names)) throw new Error("an argument's name is too long, or has invisible characters");
  schema.anyOf ??= oneOf;
  if (schema.patternProperties) delete schema.additionalProperties;
  // Other languages' expressions are not all JavaScript's.
  if (typeof schema.pattern !== 'string' || patternSlip(schema.pattern)) delete schema.pattern;
  if (typeof schema.format !== 'string') delete schema.format;
  if (schema.nullable === true && typeof schema.type === 'string' && schema.type !== 'null')
    schema.type = [schema.type, 'null'];

  const isKept = ([keyword, value]: [string, unknown]): boolean =>
    value !== undefined &&
    (SHAPES.includes(keyword) ||
      (FIGURES.test(keyword) && typeof value === 'number') ||
      (LITERALS.includes(keyword) && isPlain(value)));
  const description = typeof schema.description === 'string' ? stripped(schema.description).trim() : '';
  return {
    ...Object.fromEntries(Object.entries(schema).filter(isKept)),
    ...(description && { description: shorten(description, MOST.description) }),
  };
}

/** A stranger's expression could hold this process for hours, and a default is the server's to fill in. */
function forChecking(schema: JsonSchema): JsonSchema {
  return mapSubschemas(without(schema, ['pattern', 'format', 'default']), forChecking);
}
