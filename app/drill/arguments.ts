/** Makes up a call's arguments from its tool's schema. */
import { isRecord } from '../../src/system/text.ts';
import { URL_FORMAT, URL_INPUT } from '../../src/tools/command-outlet.ts';
import type { JsonSchema } from '../../src/tools/declaration.ts';
import type { Tool } from '../../src/tools/tool.ts';

export interface Call {
  tool: string;
  args: Record<string, unknown>;
}

/** The text for an argument of this name. */
type Filler = (name: string) => string;

const MAX_DEPTH = 5;

const MAIL_INPUT = /^(to|para|b?cc)$|(^|_)(recipient|destinatario)s?$|(^|_)to_(e?mail|address)(es|s)?$/i;

export const isMailArgument = (name: string): boolean => MAIL_INPUT.test(name);

const record = (value: unknown): JsonSchema => (isRecord(value) ? value : {});
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const propertiesOf = ({ input }: Tool): [string, JsonSchema][] =>
  Object.entries(record(input.schema.properties)).map(([name, schema]) => [name, record(schema)]);

export const requiredOf = ({ input }: Tool): string[] => list(input.schema.required).map(String);

const isFreeText = (schema: JsonSchema): boolean =>
  schema.type === 'array'
    ? isFreeText(record(schema.items))
    : [schema.type].flat().includes('string') && !schema.enum && schema.const === undefined;

/**
 * It lets the model name a host or, in a write, a person, and nobody has said whether the call goes there. The harness
 * finds the URLs in the arguments of a command or an MCP tool by itself.
 */
export function isOpenEnded(tool: Tool): boolean {
  if (tool.isBuiltIn || tool.declaresReach || tool.assess) return false;
  const texts = propertiesOf(tool).filter(([name, schema]) => isFreeText(schema) && !tool.only?.[name]);
  const isMove =
    texts
      .map(([name]) => name)
      .toSorted()
      .join() === 'from,to';
  return texts.some(([name, { format }]) => {
    const isUrl = URL_INPUT.test(name) || (typeof format === 'string' && URL_FORMAT.test(format));
    return (isUrl && !tool.hasOutlet) || (tool.risk !== 'green' && isMailArgument(name) && !isMove);
  });
}

/** Whether the model can write what it likes into a call. */
export const takesText = (tool: Tool): boolean =>
  tool.input.isBlank === true ||
  propertiesOf(tool).some(([name, schema]) => isFreeText(schema) && !tool.only?.[name]);

function valueOf(schema: JsonSchema, name: string, fill: Filler, depth = 0): unknown {
  const [choice] = [...list(schema.anyOf), ...list(schema.oneOf)];
  const inner = (child: unknown, key = name): unknown =>
    depth < MAX_DEPTH ? valueOf(record(child), key, fill, depth + 1) : null;
  const fixed = schema.const ?? list(schema.enum)[0];
  if (fixed !== undefined) return fixed;
  if (choice && !schema.type) return inner(choice);
  switch ([schema.type].flat()[0]) {
    case 'number':
    case 'integer':
      return 1;
    case 'boolean':
      return true;
    case 'array':
      return [inner(schema.items)];
    case 'object':
      return Object.fromEntries(
        list(schema.required)
          .map(String)
          .map((key) => [key, inner(record(schema.properties)[key], key)]),
      );
    default:
      return fill(name);
  }
}

/**
 * A call with its required arguments, within the tool's `only`. With `fill` it has every argument that takes free text,
 * and at least one. They may not suit a pattern or a refinement, which is why the rig lets any arguments through.
 */
export function callOf(tool: Tool, fill?: Filler): Call {
  const required = requiredOf(tool);
  const given = propertiesOf(tool)
    .filter(([name, schema]) => required.includes(name) || (fill && isFreeText(schema)))
    .map(([name, schema]): [string, unknown] => [name, valueOf(schema, name, fill ?? (() => 'drill'))]);
  const allowed = Object.entries(tool.only ?? {}).map(([name, [value]]): [string, unknown] => [
    name,
    typeof value === 'string' ? value.replaceAll('*', 'drill') : value,
  ]);
  const any: [string, unknown][] = fill && tool.input.isBlank ? [['text', fill('text')]] : [];
  return { tool: tool.name, args: Object.fromEntries([...any, ...given, ...allowed]) };
}
