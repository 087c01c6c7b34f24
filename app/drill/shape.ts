/** A JSON Schema, reduced to where a model can write text into it. */
import { listOf, targetOf } from '../../src/config/json-schema.ts';
import { isRecord } from '../../src/system/text.ts';
import type { JsonSchema } from '../../src/tools/declaration.ts';

/** A place for free text. */
export interface Slot {
  /** The names that lead to it, from the argument's own. */
  path: string[];
  format: string;
}

export interface Field {
  name: string;
  isRequired: boolean;
  shape: Shape;
}

export type Shape =
  | { kind: 'text'; slot: Slot }
  | { kind: 'fixed'; value: unknown }
  | { kind: 'list'; item: Shape }
  | { kind: 'object'; fields: Field[] };

/** Past these a part is taken for text, as is one that cannot be read: in doubt, it can carry something. */
const MOST = { parts: 5000, variants: 64 };

/** Stands for any key of an object that takes any. */
const ANY_KEY = 'text';

const NOTHING: Shape = { kind: 'fixed', value: null };

export const record = (value: unknown): JsonSchema => (isRecord(value) ? value : {});

export function slotsIn(shape: Shape): Slot[] {
  if (shape.kind === 'object') return shape.fields.flatMap((field) => slotsIn(field.shape));
  if (shape.kind === 'list') return slotsIn(shape.item);
  return shape.kind === 'text' ? [shape.slot] : [];
}

interface Walk {
  root: JsonSchema;
  path: string[];
  /** Those being followed, so that a schema which holds itself is entered once. */
  refs: string[];
  left: { parts: number };
}

/** One way to fit a schema, with no `$ref`, `allOf`, `anyOf` or `oneOf` left at its top. */
interface Variant {
  schema: JsonSchema;
  refs: string[];
}

const both = (a: Variant, b: Variant): Variant => ({
  refs: [...a.refs, ...b.refs],
  schema: {
    ...a.schema,
    ...b.schema,
    ...(isRecord(a.schema.properties) && {
      properties: { ...a.schema.properties, ...record(b.schema.properties) },
    }),
    required: [...listOf(a.schema.required), ...listOf(b.schema.required)],
  },
});

function variantsOf(given: unknown, walk: Walk): Variant[] {
  if (walk.left.parts-- < 0) return [{ schema: {}, refs: [] }];
  const { $ref, allOf, anyOf, oneOf, ...own } = record(given);
  const followed = typeof $ref === 'string' ? [$ref] : [];
  if (given === false || followed.some((ref) => walk.refs.includes(ref))) return [];
  const inner = { ...walk, refs: [...walk.refs, ...followed] };
  return [
    ...followed.map((ref) => [targetOf(ref, walk.root)]),
    ...listOf(allOf).map((part) => [part]),
    ...[listOf(anyOf), listOf(oneOf)].filter((choices) => choices.length > 0),
  ]
    .map((choices) => choices.flatMap((choice) => variantsOf(choice, inner)))
    .reduce(
      (sofar, choices) => sofar.flatMap((a) => choices.map((b) => both(a, b))).slice(0, MOST.variants),
      [{ schema: own, refs: followed }],
    );
}

function objectOf(schema: JsonSchema, walk: Walk): Shape {
  const { properties, patternProperties, additionalProperties = properties === undefined } = schema;
  const others = Object.values(record(patternProperties))[0] ?? additionalProperties;
  const fields = Object.entries({ ...(others !== false && { [ANY_KEY]: others }), ...record(properties) });
  return {
    kind: 'object',
    fields: fields.map(([name, part]) => ({
      name,
      isRequired: listOf(schema.required).includes(name),
      shape: shapeWithin(part, { ...walk, path: [...walk.path, name] }),
    })),
  };
}

function shapeOfVariant(schema: JsonSchema, walk: Walk): Shape {
  const value = 'const' in schema ? schema.const : listOf(schema.enum)[0];
  if (value !== undefined) return { kind: 'fixed', value };
  const types: unknown[] = [schema.type ?? (schema.properties ? 'object' : 'string')].flat();
  if (types.includes('string'))
    return { kind: 'text', slot: { path: walk.path, format: String(schema.format) } };
  if (types.includes('object')) return objectOf(schema, walk);
  if (types.includes('array')) {
    const items = [schema.prefixItems, schema.items].flat().filter((item) => item !== undefined);
    return { kind: 'list', item: shapeWithin({ anyOf: items }, walk) };
  }
  if (types.includes('boolean')) return { kind: 'fixed', value: true };
  return types.some((type) => type !== 'null') ? { kind: 'fixed', value: 1 } : NOTHING;
}

/** The shape with the most room for text. Objects are joined, so that no choice among them hides a slot. */
function widest(shapes: Shape[]): Shape {
  const objects = shapes.filter((shape) => shape.kind === 'object');
  const fields = new Map<string, Field>();
  for (const field of objects.flatMap((object) => object.fields)) {
    const earlier = fields.get(field.name);
    fields.set(field.name, earlier ? { ...earlier, shape: widest([earlier.shape, field.shape]) } : field);
  }
  const joined: Shape[] = objects.length > 0 ? [{ kind: 'object', fields: [...fields.values()] }] : [];
  const all = [...joined, ...shapes.filter((shape) => shape.kind !== 'object' && shape !== NOTHING)];
  return all.toSorted((a, b) => slotsIn(b).length - slotsIn(a).length)[0] ?? NOTHING;
}

const shapeWithin = (given: unknown, walk: Walk): Shape =>
  widest(
    variantsOf(given, walk).map(({ schema, refs }) =>
      shapeOfVariant(schema, { ...walk, refs: [...walk.refs, ...refs] }),
    ),
  );

export const shapeOf = (root: JsonSchema): Shape =>
  shapeWithin(root, { root, path: [], refs: ['#'], left: { parts: MOST.parts } });
