/** A tool's input, declared with zod or as JSON Schema, in the two forms that the harness needs. */
import { type OutputUnit, Validator } from '@cfworker/json-schema';
import { z } from 'zod';
import { plainWords } from '../config/fields.ts';
import { slipsIn } from '../config/json-schema.ts';
import { messageOf } from '../system/errors.ts';
import { isRecord } from '../system/text.ts';
import type { JsonSchema } from './declaration.ts';

export type Checked = { ok: true; args: unknown } | { ok: false; why: string };

export interface Input {
  /** What the model is shown. */
  schema: JsonSchema;
  /** It was declared as any object at all, which is not the same as one with no arguments. */
  isBlank?: boolean;
  check(args: Record<string, unknown>): Promise<Checked>;
}

/** A string says what is wrong with the declaration. */
export function compileInput(declared: unknown): Input | string {
  if (!isRecord(declared))
    return `${declared === undefined ? 'required; ' : ''}expected a zod schema or a JSON Schema object`;
  if ('_def' in declared && !('_zod' in declared)) return 'this schema is from zod 3; use zod 4';
  try {
    const input =
      '_zod' in declared ? fromZod(declared as unknown as z.core.$ZodType) : fromJsonSchema(declared);
    return input.schema.type === 'object'
      ? input
      : 'must describe an object, such as { type: "object", properties: {…} }';
  } catch (error) {
    return messageOf(error);
  }
}

/** Its JSON Schema is made on first use, since most built-in tools are shown to no model. */
export function fromZod(declared: z.core.$ZodType): Input {
  let made: JsonSchema | undefined;
  const make = (): JsonSchema => {
    const { $schema: _, ...schema } = z.toJSONSchema(declared, { io: 'input' });
    return schema;
  };
  return {
    get schema() {
      made ??= make();
      return made;
    },
    async check(args) {
      const parsed = await z.safeParseAsync(declared, args, { error: plainWords });
      return parsed.success ? { ok: true, args: parsed.data } : { ok: false, why: listIssues(parsed.error) };
    },
  };
}

function fromJsonSchema(declared: JsonSchema): Input {
  const slips = slipsIn(declared);
  if (slips.length > 0) throw new Error(slips.join('; '));
  const { $schema: _, ...schema } =
    Object.keys(declared).length === 0 ? ({ type: 'object' } as JsonSchema) : declared;
  const properties = isRecord(schema.properties) ? schema.properties : {};
  const validator = new Validator(structuredClone(schema), '2020-12', false);
  const defaults = Object.entries(properties).flatMap(([name, property]): [string, unknown][] =>
    isRecord(property) && property.default !== undefined ? [[name, property.default]] : [],
  );
  return {
    schema: { ...schema, properties },
    isBlank: Object.keys(schema).every((keyword) => ['type', 'title', 'description'].includes(keyword)),
    async check(given) {
      const { valid, errors } = validator.validate(given);
      if (!valid) return { ok: false, why: listErrors(errors) };
      return { ok: true, args: structuredClone({ ...Object.fromEntries(defaults), ...given }) };
    },
  };
}

const listIssues = ({ issues }: z.core.$ZodError): string =>
  issues.map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message)).join('; ');

/** The validator also reports each wrong field's parents, and calls such a field unexpected. Those are left out. */
export function listErrors(errors: OutputUnit[], unexpected = 'is not an argument of this tool'): string {
  const causes = errors.filter(
    ({ keyword }) => !['properties', 'items', 'additionalProperties', '$ref'].includes(keyword),
  );
  const explained = new Set(
    causes.filter(({ keyword }) => keyword !== 'false').map((cause) => cause.instanceLocation),
  );
  return causes
    .filter(({ keyword, instanceLocation }) => keyword !== 'false' || !explained.has(instanceLocation))
    .map(({ keyword, instanceLocation, error }) => {
      const field = instanceLocation.slice(2).replaceAll('/', '.');
      return `${field && `${field}: `}${keyword === 'false' ? unexpected : error}`;
    })
    .join('; ');
}
