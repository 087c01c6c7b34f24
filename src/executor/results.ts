/** Turns what became of a call into the result that the journal and the model get. */

import { formatDuration } from '../config/duration.ts';
import type { Label, Risk } from '../config/words.ts';
import type { Draft } from '../journal/events.ts';
import type { CallState } from '../journal/run-state.ts';
import { messageOf, propertyOf } from '../system/errors.ts';
import { Attachment, Forbidden, Reading, Replayed, Unfinished } from '../tools/caller.ts';
import { CutOff, type Tool } from '../tools/tool.ts';
import { faultOf, type Invoked, isOwnAccount, lostItsConnection } from './invoke.ts';
import { Change } from './watch.ts';

export type Result = Omit<Draft<'result'>, 'type' | 'callId' | 'latencyMs'>;

export const denial = (why: string, risk: Risk): Result => ({
  risk,
  fault: 'denied',
  text: `Denied: ${why}.`,
  labels: [],
});

export const labelsOfTool = ({ trusted, publishable }: Pick<Tool, 'trusted' | 'publishable'>): Label[] => [
  ...(trusted ? [] : ['untrusted' as const]),
  ...(publishable ? [] : ['private' as const]),
];

const unknownOutcome = (what: string): Result => ({
  fault: 'unknown',
  text: `The call ${what}, so its outcome is unknown: it may or may not have taken effect. It was not repeated.`,
});

/** Undefined leaves the call open, to be made again when the run resumes. */
export function resultOf(
  invoked: Invoked,
  tool: Pick<Tool, 'retryable' | 'timeoutMs' | 'risk'>,
): Result | undefined {
  if (invoked.ending === 'returned')
    return invoked.value instanceof Replayed ? invoked.value.result : returned(invoked.value);
  if (invoked.ending === 'threw') {
    if (invoked.error instanceof Unfinished) return undefined;
    if (invoked.error instanceof Forbidden)
      return { ...denial(invoked.error.message.replace(/\.$/, ''), tool.risk), labels: undefined };
    const text = describeError(invoked.error);
    return isCutOff(invoked.error) && !tool.retryable
      ? unknownOutcome(`was cut off (${text})`)
      : { fault: faultOf(invoked.error), text };
  }
  if (invoked.ending === 'aborted' && tool.retryable) return undefined;
  const what =
    invoked.ending === 'aborted' ? 'was interrupted' : `timed out after ${formatDuration(tool.timeoutMs)}`;
  const result: Result = tool.retryable
    ? { fault: 'timeout', text: `The call ${what}.` }
    : unknownOutcome(what);
  return invoked.lastWords ? { ...result, text: `${result.text}\n${invoked.lastWords}` } : result;
}

/** How a call ended that is on record as unknown, once it has, and if that tells anything. */
export async function lateResultOf(invoked: Invoked | undefined): Promise<Result | undefined> {
  const late = invoked && 'late' in invoked ? await invoked.late : invoked;
  if (late?.ending === 'returned') return { text: returned(late.value).text };
  return late?.ending === 'threw' && isOwnAccount(late.error) && !isCutOff(late.error)
    ? { fault: faultOf(late.error), text: describeError(late.error) }
    : undefined;
}

const isCutOff = (error: unknown): boolean => error instanceof CutOff || lostItsConnection(error);

/** The call began, is not safe to repeat, and nobody knows how it ended. */
export const isInDoubt = ({ intent, result }: CallState): boolean =>
  result ? result.fault === 'unknown' : intent?.retryable === false;

/** A write that was cut off may have happened, so a refusal to make it again must not say that it did not. */
export function refusalOf({ intent }: CallState, refusal: Result): Result {
  if (!intent || intent.risk === 'green') return refusal;
  const { fault, text } = unknownOutcome('was interrupted');
  return { ...refusal, risk: intent.risk, fault, text: `${text} ${refusal.text}` };
}

/** For a call that was open when its run was interrupted, and that will not be made now. */
export function interruptedResult(call: CallState): Result {
  if (isInDoubt(call)) return { ...unknownOutcome('was interrupted'), risk: call.intent?.risk, labels: [] };
  const text = `The step was interrupted before this call ${call.intent ? 'ended' : 'was made'}.`;
  return { fault: 'interrupted', text, risk: call.intent?.risk, labels: [] };
}

const returned = (value: unknown): Result =>
  value instanceof Reading
    ? {
        text: value.text,
        labels: value.labels,
        heritage: value.heritage,
        file: value instanceof Attachment ? value.file : undefined,
        seen: value instanceof Change ? value.seen : undefined,
      }
    : { text: asText(value) };

export function asText(value: unknown): string {
  if (typeof value === 'string') return value;
  try {
    return JSON.stringify(value, (_key, part: unknown) => plain(part)) ?? '';
  } catch (error) {
    // The effect has happened, and calling it a failure would invite the model to repeat it.
    return `The call succeeded, but its result is neither text nor JSON: ${messageOf(error)}`;
  }
}

/** `fetch failed` says nothing until its cause is added. */
function describeError(error: unknown): string {
  const cause = propertyOf(error, 'cause');
  return cause === undefined ? messageOf(error) : `${messageOf(error)}: ${messageOf(cause)}`;
}

/** JSON has no form for these, and would give `{}` or throw. */
function plain(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Response) throw new Error('it is a Response; return its .text() or .json()');
  return typeof value === 'bigint' ? String(value) : value;
}
