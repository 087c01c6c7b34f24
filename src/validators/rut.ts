/** How deep in a rut a run is. Steps that bring nothing new dig it, and progress fills it in again. */
import { type CallState, isWriteMade, type RunState } from '../journal/run-state.ts';
import { isFailure } from './fingerprint.ts';
import { isProgress, WORTHS, type Worth } from './worth.ts';

const DIGS: Partial<Record<Worth, number>> = { doubtful: 0.5, repeat: 1 };

const SMALL_FILL = 0.25;

/** A run with more sound work behind it has more to lose, and is given longer. */
const LIMIT = { least: 5, most: 8, stepsForOneMore: 6 };

export interface Rut {
  depth: number;
  /** The number of steps before it began. */
  since: number;
  /** The steps in it that brought nothing new. */
  barrenSteps: number;
  lastStepWasBarren: boolean;
  /** The depth at which the run is stopped. */
  limit: number;
}

export function rutOf({ steps }: RunState, worths: ReadonlyMap<CallState, Worth>): Rut {
  let [depth, since, barrenSteps, soundInARow] = [0, 0, 0, 0];
  for (const [index, { calls }] of steps.entries()) {
    const worth = worthOfStep(calls, worths);
    const dug = DIGS[worth] ?? 0;
    soundInARow = dug > 0 ? 0 : soundInARow + 1;
    depth = Math.max(0, depth + dug - fillOf(worth, soundInARow, calls.some(isWriteMade)));
    if (dug > 0) barrenSteps++;
    if (depth === 0) [since, barrenSteps] = [index + 1, 0];
  }
  const limit = Math.min(LIMIT.most, LIMIT.least + Math.floor(since / LIMIT.stepsForOneMore));
  return { depth, since, barrenSteps, lastStepWasBarren: depth > 0 && soundInARow === 0, limit };
}

/** A step is as good as its best call, except that routine work does not excuse a failure that has come again. */
function worthOfStep(calls: CallState[], worths: ReadonlyMap<CallState, Worth>): Worth {
  const best = WORTHS.find((worth) => calls.some((call) => worths.get(call) === worth)) ?? 'routine';
  return best === 'routine' && calls.some((call) => worths.get(call) === 'repeat' && isFailure(call))
    ? 'repeat'
    : best;
}

function fillOf(worth: Worth, soundInARow: number, wrote: boolean): number {
  // One new call between two repeats is what a loop with a varying step looks like.
  if (isProgress(worth)) return worth === 'new' && soundInARow === 1 ? SMALL_FILL : 1;
  return wrote && soundInARow > 2 ? SMALL_FILL : 0;
}
