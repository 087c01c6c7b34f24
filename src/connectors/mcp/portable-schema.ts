/**
 * A server's schema in a form that every provider takes. One schema that a provider refuses fails each request that lists
 * its tool. The form may allow more than the schema does, and never less.
 */

import { listOf, mapSubschemas, targetOf, without } from '../../config/json-schema.ts';
import { isRecord } from '../../system/text.ts';
import type { JsonSchema } from '../../tools/declaration.ts';

/** References can multiply a schema without bound, so they are followed less and less far until it fits. */
const REFERENCE_DEPTHS = [8, 4, 2, 1];
const MOST_INLINED_CHARACTERS = 20_000;

const TOO_LARGE = new Error('too large');

export function portableSchema(root: JsonSchema): JsonSchema {
  for (const depth of REFERENCE_DEPTHS) {
    try {
      return asPlainObject(inlined(root, depth));
    } catch (error) {
      if (error !== TOO_LARGE) throw error;
    }
  }
  return asPlainObject(inlined(root, 0));
}

const ownWords = (schema: JsonSchema): JsonSchema =>
  without(schema, ['$defs', 'definitions', '$schema', '$id']);

function inlined(root: JsonSchema, depth: number): JsonSchema {
  let room = MOST_INLINED_CHARACTERS;
  const visit = (given: JsonSchema, trail: string[]): JsonSchema => {
    const { $ref: reference, ...rest } = ownWords(given);
    const own = mapSubschemas(rest, (child) => visit(child, trail));
    if (typeof reference !== 'string') return modernised(own);
    const target = targetOf(reference, root);
    if (target === undefined) throw new Error(`${reference} refers to nothing in this schema`);
    if (!isRecord(target)) return modernised(own);

    // A recursive shape is spelt out twice, which shows a model that it repeats. The whole schema may be one reference.
    const isCut = trail.filter((one) => one === reference).length >= 2 || trail.length >= depth;
    if (isCut && given !== root)
      return modernised({ ...(target.type !== undefined && { type: target.type }), ...own });
    if (given !== root) room -= JSON.stringify(ownWords(target)).length;
    if (room < 0) throw TOO_LARGE;
    return modernised(allOf([visit(target, [...trail, reference]), own]));
  };
  return visit(root, []);
}

const schemasIn = (value: unknown): JsonSchema[] => listOf(value).filter(isRecord);
const propertiesOf = ({ properties }: JsonSchema): JsonSchema => (isRecord(properties) ? properties : {});
const distinct = <Value>(values: Value[]): Value[] => [
  ...new Map(values.map((value) => [JSON.stringify(value), value])).values(),
];
const anyOf = (choices: unknown[]): unknown =>
  distinct(choices).length > 1 ? { anyOf: distinct(choices) } : (choices[0] ?? {});

function allOf(parts: JsonSchema[]): JsonSchema {
  const merged: JsonSchema = Object.fromEntries(parts.flatMap(Object.entries));
  const required = distinct(parts.flatMap((part) => listOf(part.required)));
  const properties = Object.fromEntries(parts.map(propertiesOf).flatMap(Object.entries));
  return {
    ...merged,
    ...('properties' in merged && { properties }),
    ...(required.length > 0 && { required }),
  };
}

/** Rewrites what older drafts and OpenAPI say differently, and gives each array the `items` that OpenAI and Gemini insist on. */
function modernised({ allOf: parts, ...rest }: JsonSchema): JsonSchema {
  const { prefixItems, additionalItems, ...schema } = parts ? allOf([...schemasIn(parts), rest]) : rest;
  const tuple = prefixItems ?? (Array.isArray(schema.items) ? schema.items : undefined);
  if (tuple) schema.items = anyOf([...listOf(tuple), ...[schema.items, additionalItems].filter(isRecord)]);
  if ([schema.type].flat().includes('array') && !isRecord(schema.items)) schema.items = {};
  if (!Array.isArray(schema.required)) delete schema.required;
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[exclusive] === true) schema[exclusive] = schema[bound];
    if (typeof schema[exclusive] !== 'number') delete schema[exclusive];
  }
  return schema;
}

/** OpenAI and Anthropic refuse alternatives at the top, so their arguments are pooled, and the choice is put in words. */
function asPlainObject(root: JsonSchema): JsonSchema {
  const { anyOf: any, oneOf: one, ...schema } = without(root, ['not', 'enum']);
  const branches = [...schemasIn(any), ...schemasIn(one)].map(asPlainObject);
  if (branches.length === 0) return { type: 'object', ...schema, properties: schema.properties ?? {} };

  const names = distinct(branches.flatMap((branch) => Object.keys(propertiesOf(branch))));
  const pooled = names.map((name): [string, unknown] => [
    name,
    anyOf(branches.flatMap((branch) => propertiesOf(branch)[name] ?? [])),
  ]);
  const needs = branches.map(({ required }) => listOf(required));
  const always = distinct(needs.flat()).filter((name) => needs.every((need) => need.includes(name)));
  const sets = distinct(needs.map((need) => need.filter((name) => !always.includes(name)).join(' and ')));
  const choice = sets.includes('') ? undefined : `Give ${sets.join(', or ')}.`;
  const description = [schema.description, choice].filter((part) => typeof part === 'string').join(' ');
  return {
    type: 'object',
    ...allOf([{ properties: Object.fromEntries(pooled), required: always }, schema]),
    ...(description && { description }),
  };
}
