/** A run's waits, and its time limit. All are worked out from the journal, so they outlast a restart. */

import { workedMs } from '../src/journal/run.ts';
import type { RunState } from '../src/journal/run-state.ts';
import { remainingMs } from '../src/system/clock.ts';
import { waitBeforeCallsMs } from '../src/validators/polling.ts';

/** What is left of the wait after a model's failure, or before a `poll` tool is asked again. */
export function backoffMs(run: RunState, now: number): number {
  const failure = run.attempts.at(-1);
  if (failure) return remainingMs(failure.at, failure.waitMs, now);
  return remainingMs(run.steps.at(-1)?.reply.at ?? 0, waitBeforeCallsMs(run), now);
}

/** What is left of `limits.timeout`. */
export function timeLeftMs(run: RunState): number | undefined {
  const limitMs = run.prepared?.limits.timeoutMs;
  return limitMs === undefined ? undefined : Math.max(0, limitMs - workedMs(run));
}
