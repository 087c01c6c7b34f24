/** Gemini reads a schema as a subset of OpenAPI's, and refuses a request with anything else in it. */

import { mapSubschemas } from '../config/json-schema.ts';
import { isRecord } from '../system/text.ts';
import type { JsonSchema } from '../tools/declaration.ts';

const KEPT = [
  ...'type description properties items anyOf nullable default pattern'.split(' '),
  ...'minimum maximum minLength maxLength minItems maxItems'.split(' '),
];

export function geminiSchema(given: JsonSchema): JsonSchema {
  const { oneOf, anyOf = oneOf, type, ...rest } = mapSubschemas(given, geminiSchema);
  const values = 'const' in rest ? [rest.const] : Array.isArray(rest.enum) ? (rest.enum as unknown[]) : [];
  const words = values.filter((value) => value !== null);
  const isEnum = words.length > 0 && words.every((word) => typeof word === 'string');
  const types = [type ?? (isEnum ? 'string' : [])].flat().map(String);
  const [first, ...others] = types.filter((one) => one !== 'null');
  const { properties, required, items, description, format } = rest;
  const note = words.length > 0 && !isEnum ? `One of: ${JSON.stringify(words)}.` : undefined;

  const schema: JsonSchema = {
    ...rest,
    type: others.length > 0 ? undefined : (first ?? types[0]),
    nullable: (first !== undefined && types.includes('null')) || rest.nullable,
    description: [description, note].filter((part) => typeof part === 'string').join(' ') || undefined,
    anyOf,
  };
  if (others.length > 0) {
    const shapes: Record<string, JsonSchema> = { array: { items }, object: { properties, required } };
    const each = [first ?? '', ...others].map((one) => defined({ type: one, ...shapes[one] }));
    return defined({ description: schema.description, nullable: schema.nullable, anyOf: each });
  }
  const isProperty = (name: unknown): boolean =>
    isRecord(properties) && Object.hasOwn(properties, String(name));
  return defined({
    ...Object.fromEntries(KEPT.map((keyword) => [keyword, schema[keyword]])),
    enum: isEnum ? words : undefined,
    format: format === 'date-time' ? format : undefined,
    required: Array.isArray(required) ? required.filter(isProperty) : undefined,
  });
}

const defined = (schema: JsonSchema): JsonSchema =>
  Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
