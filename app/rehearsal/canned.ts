/** What stands in for a tool's work in a replay or an eval. */
import type { Label, Risk } from '../../src/config/words.ts';
import type { Fault } from '../../src/journal/events.ts';
import type { Heritage } from '../../src/journal/heritage.ts';
import { allCalls, type CallState, type RunState } from '../../src/journal/run-state.ts';

export interface Canned {
  text: string;
  fault?: Fault;
  /** Default: those that the tool declares. */
  labels?: Label[];
  heritage?: Heritage;
  /** What the tool would have made of these arguments. It can only raise the declared risk. */
  risk?: Risk;
  /** The owner's, if the call comes to need one. */
  decision: 'approved' | 'denied' | 'expired';
}

/** `not_found` is an answer to the harness: it closes no tool and makes no run partial, so the lack is not held against the model. */
export const noResult = (text: string): Canned => ({
  text,
  fault: 'not_found',
  labels: [],
  decision: 'approved',
});

/**
 * Decides once for each call of a run, in the model's order. So it does not matter which of a step's calls is made
 * first, nor that one is appraised, approved and retried.
 */
export function inOrder<Choice>(
  choose: (call: CallState) => Choice,
): (run: RunState, callId: string) => Choice {
  const chosen = new Map<string, Choice>();
  return (run, callId) => {
    if (!chosen.has(callId))
      for (const call of allCalls(run)) if (!chosen.has(call.id)) chosen.set(call.id, choose(call));
    const choice = chosen.get(callId);
    if (choice === undefined) throw new Error(`run ${run.runId} has no call ${callId}`);
    return choice;
  };
}

/** One of the harness's own tools, such as `find_tools`. They touch nothing, so they run for real. */
export const isAid = ({ prepared }: RunState, { tool }: Pick<CallState, 'tool'>): boolean =>
  prepared?.aids?.some(({ name }) => name === tool) ?? false;

/** The harness answered the call itself, so the result says nothing of the tool. */
export function wasRefused({ result }: CallState): boolean {
  switch (result?.fault) {
    case 'no_such_tool':
    case 'closed':
    case 'repeated':
    case 'interrupted':
    case 'declined':
    case 'expired':
      return true;
    // A tool can say these too, and its own failures carry its labels.
    case 'denied':
      return !result.labels?.length;
    case 'invalid':
      return !result.labels?.length && result.text.startsWith('Invalid arguments:');
    default:
      return result === undefined;
  }
}

/** The call got as far as its tool, or as the owner. */
export const gotThrough = (call: CallState): boolean => call.asked !== undefined || !wasRefused(call);
