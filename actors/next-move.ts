/** What a run does next. This reads the journal and a few facts of the moment, and changes nothing. */
import type { Draft, Verdict } from '../src/journal/events.ts';
import type { Brake } from '../src/journal/lease-errors.ts';
import { awaitsVerifying, openCalls, type RunState } from '../src/journal/run-state.ts';
import { aidName } from '../src/journal/view.ts';
import { review } from '../src/validators/review.ts';
import { hasNoModelLeft, modelFailure, parkingOf } from './outage.ts';
import { brakeVerdict, finalVerdict, stepLimitVerdict, timeoutVerdict } from './verdicts.ts';
import { backoffMs, timeLeftMs } from './waits.ts';

export type Move = {
  waitMs?: number;
  event?: Draft<'corrected' | 'asked' | 'suspended' | 'parked'>;
  compaction?: Draft<'corrected' | 'compacted'>;
  verdict?: Verdict;
} & (
  | { to: 'gather' | 'route' | 'think' | 'act' | 'verify' }
  | { to: 'compact'; compaction: Draft }
  | { to: 'wait'; waitMs: number }
  | { to: 'correct' | 'ask' | 'letGo'; event: Draft }
  /** `wrapUp` gives the model one last call before the end. */
  | { to: 'wrapUp' | 'end'; verdict: Verdict }
);

export interface Moment {
  now: number;
  brake?: Brake;
  /** The worker is stopping, or has lost the run. */
  mustLetGo: boolean;
  timeIsUp: boolean;
  hasWaited: boolean;
  /** The agent's `late`. */
  lateMs(this: void): number | undefined;
}

export function nextMove(
  run: RunState,
  { now, brake, mustLetGo, timeIsUp, hasWaited, lateMs }: Moment,
): Move {
  const final = finalVerdict(run) ?? brakeVerdict(run, brake);
  if (final) return { to: 'end', verdict: final };
  if (mustLetGo)
    return { to: 'letGo', event: { type: 'suspended', halted: brake === 'halted' || undefined } };
  if (!run.prepared) return { to: openCalls(run).length > 0 ? 'act' : 'gather' };
  if (awaitsVerifying(run)) return { to: 'verify' };
  if (timeIsUp || timeLeftMs(run) === 0) return { to: 'wrapUp', verdict: timeoutVerdict(run) };
  const waitMs = hasWaited ? 0 : backoffMs(run, now);
  if (waitMs > 0) return { to: 'wait', waitMs };
  if (!run.routed && aidName(run, 'find_tools')) return { to: 'route' };
  if (openCalls(run).length > 0) return { to: 'act' };

  if (hasNoModelLeft(run)) {
    const event = parkingOf(run, lateMs(), now);
    return event ? { to: 'letGo', event } : { to: 'end', verdict: modelFailure(run) };
  }
  const found = review(run);
  if (found?.action === 'stop')
    return { to: 'wrapUp', verdict: { outcome: 'partial', reason: found.reason, detail: found.detail } };
  const atLimit = stepLimitVerdict(run);
  if (atLimit) return { to: 'wrapUp', verdict: atLimit };
  if (!found) return { to: 'think' };
  const { correction } = found;
  return correction.compacts
    ? { to: 'compact', compaction: correction }
    : { to: 'correct', event: correction };
}
