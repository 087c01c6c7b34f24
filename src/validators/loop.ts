import { allCalls, type CallState, isWriteMade, type RunState } from '../journal/run-state.ts';
import { callKey, pairKey } from './fingerprint.ts';
import { pollDeadlineMs } from './polling.ts';
import { isProgress, type Worth } from './worth.ts';

export const IDENTICAL_IN_A_ROW = 3;

const LONGEST_CYCLE = 20;

type Worths = ReadonlyMap<CallState, Worth>;

/** The calls of one turn of the loop that the run's last steps make, if they make one. */
export function findLoop(run: RunState, worths: Worths): CallState[] | undefined {
  const writes = identicalWrites(run, worths);
  if (writes.length >= IDENTICAL_IN_A_ROW) return writes.slice(0, 1);

  const recent = run.steps.slice(-2 * LONGEST_CYCLE);
  const keys = recent.map(({ calls }) => calls.map(pairKey).toSorted().join());
  for (let period = 1; period <= LONGEST_CYCLE; period++) {
    // One step must come three times, since asking twice is ordinary. A longer cycle must come twice.
    const span = Math.max(IDENTICAL_IN_A_ROW, 2 * period);
    const last = keys.slice(-span);
    if (last.length < span || last.some((key, index) => index >= period && key !== last[index - period]))
      continue;
    const turn = recent.slice(-period).flatMap(({ calls }) => calls);
    return turn.some((call) => isProgress(worths.get(call))) ? undefined : turn;
  }
  return undefined;
}

/** The latest write, as many times as it was made in a row. Only another write, or a read that brings news, ends a row. */
export function identicalWrites(run: RunState, worths: Worths): CallState[] {
  const row: CallState[] = [];
  for (const call of allCalls(run).toReversed()) {
    if (isWriteMade(call)) {
      if (pollDeadlineMs(run, call) !== undefined || callKey(call) !== callKey(row[0] ?? call)) break;
      row.push(call);
    } else if (isProgress(worths.get(call))) {
      break;
    }
  }
  return row;
}
