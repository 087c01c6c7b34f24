/**
 * Each request repeats the one before, and an SDK would turn it all into JSON anew. Here each message of a history is
 * turned into bytes once. The SDK is shown the request without its history, and its `fetch` is given the whole.
 */
import { remembered } from '../system/remembered.ts';

const CLOSING = Buffer.from(']}');

const afterComma = remembered((message: object): Buffer => Buffer.from(`,${JSON.stringify(message)}`));

/** The arguments for an SDK's `create`. `field` names the history, whose messages must never be changed. */
export function inPieces<Field extends string, Body extends Record<Field, object[]>>(
  body: Body,
  field: Field,
  signal: AbortSignal,
): [Body, { signal: AbortSignal }] {
  const { [field]: history, ...rest } = body;
  const brief = { ...rest, [field]: [] } as unknown as Body;
  const [first, ...others] = history.map(afterComma);
  const opening = Buffer.from(JSON.stringify(brief).slice(0, -CLOSING.length));
  const pieces = [opening, ...(first ? [first.subarray(1)] : []), ...others, CLOSING];
  const options = { signal, fetchOptions: { body: pieces } };
  return [brief, options];
}
