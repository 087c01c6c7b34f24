/** When two calls, or two results, are the same thing differently dressed. */
import { createHash } from 'node:crypto';
import type { Fault } from '../journal/events.ts';
import type { CallState } from '../journal/fold.ts';
import { isRecord } from '../system/text.ts';

/** What differs each time without telling anything: times, durations, ids and markers. A bare date is not among them. */
const NOISE = new RegExp(
  [
    /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?/,
    /\b\d\d?:\d\d:\d\d([.,]\d+)?/,
    /\b1\d{9}(\d{3})?(\.\d+)?\b/,
    /\b\d{1,9}(\.\d{1,20})? ?(ms|µs|s|secs?|seconds?|segundos?)\b/,
    /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /(?<=(\bid|[_-]id|[a-z]Id|\bID|\b[Rr]equest|\bpid|nonce|etag|_ms|[a-z]Ms)"?[:=] ?"?)[\w.-]{1,64}/,
    /(?<![\da-zA-Z])(?=[\da-zA-Z]{0,63}[a-zA-Z])(?=([a-zA-Z]{0,63}\d){2})[\da-zA-Z]{8,64}(?![\da-zA-Z])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** The words with which programs report that something is still wrong, unless they count none of it. */
const FAILURE =
  /(?<!\b(0|no|sin) )(\bfail(s|ed|ing|ures?)?\b|\bfall(ó|os?\b|id[oa]s?\b)|errors?\b|exception\b|traceback\b|\bnot ok\b|[✗✕✘])(?!"?[:=] ?(0|null|false|none|\[\]|""))/i;

const hash = (text: string): string => createHash('sha1').update(text).digest('base64');

function withoutNoise(text: string): string {
  let found = 0;
  const quiet = text.replace(NOISE, () => {
    found++;
    return '#';
  });
  // In a list of ids or times, they are the content.
  return found > 4 && quiet.length < text.length / 4 ? text : quiet;
}

const inKeyOrder = (_key: string, value: unknown): unknown =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** A run's calls are looked at again after every step, and a call that has its result never changes. */
function remembered<Value>(compute: (call: CallState) => Value): (call: CallState) => Value {
  const known = new WeakMap<CallState, Value>();
  return (call) => {
    const value = known.get(call) ?? compute(call);
    known.set(call, value);
    return value;
  };
}

/** The same for the same tool and arguments. */
export const callKey = remembered(({ tool, args, unparsed }) =>
  hash(`${tool} ${unparsed ?? JSON.stringify(args, inKeyOrder)}`),
);

export const resultKey = remembered(({ result }) =>
  hash(`${result?.fault} ${withoutNoise(result?.text ?? '')}`),
);

export const pairKey = (call: CallState): string => callKey(call) + resultKey(call);

/** The same for the same fault, though its message may quote the call's arguments. */
export function faultKey({
  args,
  result,
}: Pick<CallState, 'args'> & { result?: { fault?: Fault; text: string } }): string {
  if (result?.fault !== 'failed' && result?.fault !== 'invalid') return result?.fault ?? '';
  const quoted = Object.values(args).filter((value) => typeof value === 'string' && value.length > 2);
  const message = quoted.reduce<string>((text, value) => text.replaceAll(String(value), '#'), result.text);
  return `${result.fault} ${hash(withoutNoise(message)).slice(0, 8)}`;
}

/** The call failed, or it worked and reports a failure, as a test runner does. */
export const reportsFailure = remembered(({ result }) =>
  result?.fault === undefined ? FAILURE.test(result?.text ?? '') : result.fault !== 'not_found',
);
