/** When two calls ask for the same thing. */
import { isDeepStrictEqual } from 'node:util';
import type { Call } from '../../src/journal/events.ts';
import { propertyOf } from '../../src/system/errors.ts';
import { isRecord } from '../../src/system/text.ts';
import type { Registry } from '../../src/tools/tool.ts';

/** Without what makes no difference: the order of keys, a null, space around a text, and how an accent is encoded. */
function plain(value: unknown, schema?: unknown): unknown {
  if (typeof value === 'string') return value.trim().normalize();
  if (Array.isArray(value)) return value.map((item) => plain(item, propertyOf(schema, 'items')));
  if (!isRecord(value)) return value;
  const said = Object.entries(value).flatMap(([key, given]) => {
    const field = propertyOf(propertyOf(schema, 'properties'), key);
    const isIdle = given === null || isDeepStrictEqual(given, propertyOf(field, 'default'));
    return isIdle ? [] : [[key, plain(given, field)] as const];
  });
  return Object.fromEntries(said.toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

export type KeyOf = (call: Pick<Call, 'tool' | 'args' | 'unparsed'>) => string;

/** Equal for calls that differ harmlessly. To spell out a default of the tool's schema is harmless too. */
export const keysFor =
  (tools: Registry): KeyOf =>
  ({ tool, args, unparsed }) =>
    `${tool} ${unparsed ?? JSON.stringify(plain(args, tools.get(tool)?.input.schema))}`;

/** Whether `args` has each of these arguments, whatever else it has. */
export const hasArguments = (args: Call['args'], wanted: Call['args']): boolean =>
  Object.entries(wanted).every(([key, value]) => isDeepStrictEqual(plain(args[key] ?? null), plain(value)));
