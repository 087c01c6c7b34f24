/** How deep in a rut a run is. Steps that bring nothing new dig it, and progress fills it in again. */
import type { CallState, RunState } from '../journal/fold.ts';
import { isProgress, WORTHS, type Worth } from './worth.ts';

const DIGS: Partial<Record<Worth, number>> = { doubtful: 0.5, repeat: 1 };

/** One new call between two repeats is what a loop with a varying step looks like, so it fills little. */
const LONE_FILL = 0.25;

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
    // A step is as good as its best call.
    const worth = WORTHS.find((one) => calls.some((call) => worths.get(call) === one)) ?? 'routine';
    const dug = DIGS[worth] ?? 0;
    soundInARow = dug > 0 ? 0 : soundInARow + 1;
    const filled = worth === 'new' && soundInARow === 1 ? LONE_FILL : Number(isProgress(worth));
    depth = Math.max(0, depth + dug - filled);
    if (dug > 0) barrenSteps++;
    if (depth === 0) [since, barrenSteps] = [index + 1, 0];
  }
  const limit = Math.min(LIMIT.most, LIMIT.least + Math.floor(since / LIMIT.stepsForOneMore));
  return { depth, since, barrenSteps, lastStepWasBarren: depth > 0 && soundInARow === 0, limit };
}
