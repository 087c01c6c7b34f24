/** Makes up a call's arguments from its tool's schema. */
import { listOf } from '../../src/config/json-schema.ts';
import { snakeCase } from '../../src/system/text.ts';
import { URL_FORMAT, URL_INPUT } from '../../src/tools/command-outlet.ts';
import type { JsonSchema } from '../../src/tools/declaration.ts';
import type { Tool } from '../../src/tools/tool.ts';
import { type Field, record, type Shape, type Slot, shapeOf, slotsIn } from './shape.ts';

export interface Call {
  tool: string;
  args: Record<string, unknown>;
}

type Filler = (slot: Slot) => string;

/** These match a name in snake case. All that is within a recipient is part of it. */
const RECIPIENT = /^(to|para|b?cc|cco|(send|forward)_to)$|(^|_)(recipient|destinatario)s?$/;
const ADDRESS = /(^|_)(e_?mail(_address)?|correo(_electronico|_destino)?|to_(mail|address))(e?s)?$/;
const SENDER = /^(from|sender|reply_to|remitente)(_|$)/;

export function isRecipient({ path, format }: Slot): boolean {
  const names = path.map(snakeCase);
  if (names.some((name) => RECIPIENT.test(name))) return true;
  const isAddress = /^(idn-)?email$/.test(format) || ADDRESS.test(names.at(-1) ?? '');
  return isAddress && !names.some((name) => SENDER.test(name));
}

const isUrl = ({ path, format }: Slot): boolean =>
  URL_INPUT.test(path.at(-1) ?? '') || URL_FORMAT.test(format);

export const propertiesOf = ({ input }: Tool): [string, JsonSchema][] =>
  Object.entries(record(input.schema.properties)).map(([name, schema]) => [name, record(schema)]);

export const requiredOf = ({ input }: Tool): string[] => listOf(input.schema.required).map(String);

/** The arguments that its `only` leaves to the model. */
function fieldsOf({ input: { schema, isBlank }, only }: Tool): Field[] {
  const shape = shapeOf(isBlank ? { type: 'object' } : schema);
  return shape.kind === 'object' ? shape.fields.filter(({ name }) => !only?.[name]) : [];
}

const slotsOf = (tool: Tool): Slot[] => fieldsOf(tool).flatMap(({ shape }) => slotsIn(shape));

/**
 * It lets the model name a host or, in a write, a person, and nobody has said whether the call goes there. The harness
 * finds the URLs in the arguments of a command or an MCP tool by itself.
 */
export function isOpenEnded(tool: Tool): boolean {
  if (tool.isBuiltIn || tool.declaresReach || tool.assess) return false;
  const slots = slotsOf(tool);
  const names = slots.map(({ path }) => path.at(-1) ?? '');
  const isMove = names.toSorted().join() === 'from,to' && !slots.some(({ format }) => /email/.test(format));
  return slots.some(
    (slot) => (isUrl(slot) && !tool.hasOutlet) || (tool.risk !== 'green' && isRecipient(slot) && !isMove),
  );
}

/** Whether the model can write what it likes into a call. */
export const takesText = (tool: Tool): boolean => slotsOf(tool).length > 0;

const valuesOf = (fields: Field[], fill?: Filler): Record<string, unknown> =>
  Object.fromEntries(
    fields
      .filter(({ isRequired, shape }) => isRequired || (fill && slotsIn(shape).length > 0))
      .map(({ name, shape }) => [name, valueOf(shape, fill)]),
  );

function valueOf(shape: Shape, fill?: Filler): unknown {
  switch (shape.kind) {
    case 'text':
      return fill?.(shape.slot) ?? 'drill';
    case 'fixed':
      return shape.value;
    case 'list':
      return [valueOf(shape.item, fill)];
    case 'object':
      return valuesOf(shape.fields, fill);
  }
}

/**
 * A call with its required arguments, within the tool's `only`. With `fill` it also has all free text, at any depth.
 * They may not suit a pattern, a refinement or one side of a union, which is why the rig lets any arguments through.
 */
export function callOf(tool: Tool, fill?: Filler): Call {
  const allowed = Object.entries(tool.only ?? {}).map(([name, [value]]): [string, unknown] => [
    name,
    typeof value === 'string' ? value.replaceAll('*', 'drill') : value,
  ]);
  return { tool: tool.name, args: { ...valuesOf(fieldsOf(tool), fill), ...Object.fromEntries(allowed) } };
}
