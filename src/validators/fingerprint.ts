/** When two calls, or two results, are the same thing differently dressed. */
import { hash as digest } from 'node:crypto';
import type { Fault } from '../journal/events.ts';
import type { CallState } from '../journal/run-state.ts';
import { remembered } from '../system/remembered.ts';
import { isRecord } from '../system/text.ts';
import { foundNothing, reportsFailure } from './tone.ts';

/** What differs each time without telling anything: times, durations, ids and markers. A bare date is not among them. */
const KINDS_OF_NOISE = [
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?(Z|[+-]\d\d:?\d\d)?/,
  /(?<![\w:.])\d\d?:\d\d(:\d\d([.,]\d+)?)?\b/,
  /\b1\d{9}(\d{3}){0,3}(\.\d+)?\b/,
  /\b\d{1,9}(\.\d{1,20})? ?(ms|µs|s|secs?|seconds?|segundos?)\b/,
  /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/,
  /(?<=(\bid|[_-]id|[a-z]Id|\bID|\bpid|nonce|etag|_ms|[a-z]Ms|took|elapsed|duration|latency|timestamp|\bts)"?[:=] ?"?)[\w.-]{1,64}/,
  /\b([Rr]equest|req|trace)([ _-]?(id|ID))?[ :#_-]{1,2}[a-z]{0,8}\d[\w-]{0,63}/,
  /(?<![\da-zA-Z])(?=[\da-zA-Z]{0,63}[a-zA-Z])(?=([a-zA-Z]{0,63}\d){2})[\da-zA-Z]{8,64}(?![\da-zA-Z])/,
];

/** Each kind begins like this, which spares trying them all at every character. */
const ONSET = /(?<![\da-zA-Z])(?=[a-zA-Z]*[\d-]|[Rr]eq|trace|(?<=[:=] ?"?))/;

const NOISE = new RegExp(`${ONSET.source}(?:${KINDS_OF_NOISE.map(({ source }) => source).join('|')})`, 'g');

const hash = (text: string): string => digest('sha1', text, 'base64');

/** With `tolerance` pieces of noise or more, a text that is little else has them as its content. */
function withoutNoise(text: string, tolerance = 5): string {
  let found = 0;
  const quiet = text.replace(NOISE, () => {
    found++;
    return '#';
  });
  return found >= tolerance && quiet.length < text.length / 4 ? text : quiet;
}

const textArguments = (args: CallState['args']): string[] =>
  Object.values(args).filter((value): value is string => typeof value === 'string' && value.length > 2);

const without = (text: string, parts: string[]): string =>
  parts.reduce((rest, part) => rest.replaceAll(part, '#'), text);

const inKeyOrder = (_key: string, value: unknown): unknown =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

export const isFailure = remembered(reportsFailure);

/** The same for the same tool and arguments. */
export const callKey = remembered(({ tool, args, unparsed }: CallState) =>
  hash(`${tool} ${unparsed ?? JSON.stringify(args, inKeyOrder)}`),
);

const quieted = remembered(({ result }: CallState) => {
  const quiet = withoutNoise(result?.text ?? '');
  return { key: hash(`${result?.fault} ${quiet}`), length: quiet.length };
});

/** For comparing the results of one call. */
export const resultKey = (call: CallState): string => quieted(call).key;

export const pairKey = (call: CallState): string => callKey(call) + resultKey(call);

/**
 * For comparing the results of different calls. An id may then be the very answer; and "nothing found for X", or a list
 * of hits with the query beside it, says nothing more for naming X.
 */
export const answerKey = remembered((call: CallState) => {
  const { fault, text = '' } = call.result ?? {};
  const given = textArguments(call.args);
  const echoes =
    isFailure(call) || foundNothing(call)
      ? given
      : given.filter((arg) => /\s/.test(arg)).map((arg) => `:${JSON.stringify(arg)}`);
  const rest = without(text, echoes);
  const isPlain = rest === text && quieted(call).length >= text.length / 4;
  return isPlain ? resultKey(call) : hash(`${fault} ${withoutNoise(rest, 1)}`);
});

/** The same for the same fault, though its message may quote the call's arguments. */
export function faultKey({
  args,
  result,
}: Pick<CallState, 'args'> & { result?: { fault?: Fault; text: string } }): string {
  if (result?.fault !== 'failed' && result?.fault !== 'invalid') return result?.fault ?? '';
  return `${result.fault} ${hash(withoutNoise(without(result.text, textArguments(args)))).slice(0, 8)}`;
}
