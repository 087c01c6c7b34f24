/** Catches, at the start, the slips in a JSON Schema that would fail each call or quietly drop a restriction. */
import { messageOf, propertyOf } from '../system/errors.ts';
import { isRecord } from '../system/text.ts';
import { closest, unknown } from './suggest.ts';

export type JsonSchema = Record<string, unknown>;

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

/** The keywords whose value is a schema or a list of them, and those whose value has a schema under each name. */
const NESTING =
  'items prefixItems contains additionalProperties propertyNames anyOf oneOf allOf not if then else'.split(
    ' ',
  );
const NAMING = ['properties', 'patternProperties', '$defs', 'definitions'];
const KEYWORDS = [
  ...NESTING,
  ...NAMING,
  ...'type enum const required pattern format default name title description example examples nullable $id $ref'.split(
    ' ',
  ),
  ...'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength'.split(' '),
  ...'minItems maxItems uniqueItems minContains maxContains minProperties maxProperties'.split(' '),
];

export const without = (schema: JsonSchema, keywords: readonly string[]): JsonSchema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.includes(keyword)));

/** A keyword's value, if it is the list that it should be. */
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** What a `$ref` points at within its own schema. */
export function targetOf(reference: string, root: JsonSchema): unknown {
  const [start, ...steps] = reference.split('/');
  const unescaped = (step: string): string => unescape(step).replaceAll('~1', '/').replaceAll('~0', '~');
  return start === '#' ? steps.map(unescaped).reduce<unknown>(propertyOf, root) : undefined;
}

/** A copy of a schema in which each schema directly below it is rewritten. */
export function mapSubschemas(schema: JsonSchema, rewrite: (child: JsonSchema) => JsonSchema): JsonSchema {
  const one = (child: unknown): unknown => (isRecord(child) ? rewrite(child) : child);
  // Providers differ on `true` as a schema, and agree on `{}`.
  const named = ([name, child]: [string, unknown]): [string, unknown] => [
    name,
    child === true ? {} : one(child),
  ];
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]) => {
      if (NESTING.includes(keyword) || keyword === 'additionalItems')
        return [keyword, Array.isArray(value) ? value.map(one) : one(value)];
      const isNaming = NAMING.includes(keyword) && isRecord(value);
      return [keyword, isNaming ? Object.fromEntries(Object.entries(value).map(named)) : value];
    }),
  );
}

export function slipsIn(root: JsonSchema): string[] {
  const visit = (schema: unknown, path: string[]): string[] => {
    if (typeof schema === 'boolean') return [];
    if (!isRecord(schema)) return [`${path.join('.')}: expected a schema, such as { type: string }`];
    return Object.entries(schema).flatMap(([keyword, value]) => {
      const here = [...path, keyword];
      if (NESTING.includes(keyword)) return [value].flat().flatMap((child) => visit(child, here));
      if (NAMING.includes(keyword) && isRecord(value)) {
        return Object.entries(value).flatMap(([name, child]) => visit(child, [...here, name]));
      }
      const slip = slipIn(keyword, value, root);
      return slip === undefined ? [] : `${here.join('.')}: ${slip}`;
    });
  };
  return visit(root, []);
}

function slipIn(keyword: string, value: unknown, root: JsonSchema): string | undefined {
  switch (keyword) {
    case 'type': {
      const stranger = [value]
        .flat()
        .map(String)
        .find((type) => !TYPES.includes(type));
      return stranger === undefined ? undefined : unknown('type', stranger, TYPES);
    }
    case 'enum':
    case 'required':
      return Array.isArray(value) ? undefined : 'expected a list';
    case 'pattern':
      return patternSlip(String(value));
    case '$ref':
      return targetOf(String(value), root) === undefined ? 'refers to nothing in this schema' : undefined;
    default:
      // JSON Schema ignores what it does not know, so only a near miss is taken for a mistake.
      return KEYWORDS.includes(keyword) || !closest(keyword, KEYWORDS)
        ? undefined
        : unknown('keyword', keyword, KEYWORDS);
  }
}

export function patternSlip(pattern: string): string | undefined {
  try {
    RegExp(pattern, 'u');
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
