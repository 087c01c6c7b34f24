/** Answers the calls of a replay from the run that is replayed. */

import { labelsOf } from '../../src/journal/labels.ts';
import type { CallState, RunState } from '../../src/journal/run-state.ts';
import { type Canned, inOrder, noResult, wasRefused } from './canned.ts';
import type { KeyOf } from './same-call.ts';

export interface Source {
  /** `borrowed` is the result of the same tool for other arguments. */
  from: 'record' | 'borrowed' | 'nothing';
  /** Of the recorded run, counted from 1. */
  step?: number;
  canned: Canned;
}

const UNRECORDED = noResult(
  'This is a replay of an earlier run, which has no result for this call. The call was not made.',
);

/** A call that the owner refused has no result, but has their decision. */
export function cannedOf(call: CallState): Canned | undefined {
  const { asked, decided, result } = call;
  // A risk that the tool's declaration or the run's labels gave is for today's harness to work out.
  const isAssessed = asked ? ['arguments', 'unassessed'].includes(asked.cause.code) : true;
  const risk = isAssessed ? (asked ? 'red' : result?.risk) : undefined;
  if (decided?.decision === 'denied' || decided?.decision === 'expired')
    return { ...UNRECORDED, risk, decision: decided.decision };
  if (!result) return undefined;
  if (wasRefused(call))
    return result.fault === 'denied' && risk === 'red' ? { ...UNRECORDED, risk } : undefined;
  const { text, fault, heritage } = result;
  return { text, fault, labels: [...labelsOf(result)], heritage, risk, decision: 'approved' };
}

/**
 * Equal calls get their recorded results in turn. A read that is made more often than it was gets its last result
 * again, and a write does not.
 */
export function playBack(
  recorded: RunState,
  keyOf: KeyOf,
  { borrows }: { borrows: boolean },
): (run: RunState, callId: string) => Source {
  const entries = recorded.steps.flatMap(({ calls }, index) =>
    calls.flatMap((call) => {
      const canned = cannedOf(call);
      return canned
        ? [{ call, key: keyOf(call), step: index + 1, canned, isUsed: false, isLent: false }]
        : [];
    }),
  );
  return inOrder((call): Source => {
    const key = keyOf(call);
    const same = entries.filter((entry) => entry.key === key);
    const match =
      same.find(({ isUsed }) => !isUsed) ?? same.findLast((entry) => entry.call.result?.risk === 'green');
    if (match) {
      match.isUsed = true;
      return sourceOf(match, 'record');
    }
    const lender =
      borrows && entries.find((entry) => entry.call.tool === call.tool && !entry.isUsed && !entry.isLent);
    if (!lender) return { from: 'nothing', canned: UNRECORDED };
    lender.isLent = true;
    return sourceOf(lender, 'borrowed');
  });
}

const sourceOf = ({ step, canned }: { step: number; canned: Canned }, from: Source['from']): Source =>
  canned.text === UNRECORDED.text ? { from: 'nothing', canned } : { from, step, canned };
