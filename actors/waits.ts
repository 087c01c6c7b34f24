/** A run's waits, and its time limit. All are worked out from the journal, so they outlast a restart. */
import type { RunState } from '../src/journal/fold.ts';
import { remainingMs } from '../src/system/clock.ts';
import { sum } from '../src/system/numbers.ts';
import { waitBeforeCallsMs } from '../src/validators/polling.ts';

/** What is left of the wait after a model's failure, or before a `poll` tool is asked again. */
export function backoffMs(run: RunState, now: number): number {
  const failure = run.attempts.at(-1);
  if (failure) return remainingMs(failure.at, failure.waitMs, now);
  return remainingMs(run.steps.at(-1)?.reply.at ?? 0, waitBeforeCallsMs(run), now);
}

/**
 * What is left of `limits.timeout`. It adds up the calls, which were timed on the monotonic clock, so neither a jump of
 * the wall clock nor time spent parked or with no worker counts.
 */
export function timeLeftMs({ prepared, steps, failures, consulted }: RunState): number | undefined {
  if (prepared?.limits.timeoutMs === undefined) return undefined;
  const failed = [...steps.flatMap((step) => step.failures), ...failures].map(
    (one) => one.latencyMs + one.waitMs,
  );
  const worked = steps.map(({ reply, calls }) => {
    const latencies = (green: boolean): number[] =>
      calls.flatMap(({ result }) => (result && (result.risk === 'green') === green ? result.latencyMs : []));
    return reply.latencyMs + Math.max(0, ...latencies(true)) + sum(latencies(false));
  });
  return Math.max(
    0,
    prepared.limits.timeoutMs - sum([...failed, ...worked, ...consulted.map(({ latencyMs }) => latencyMs)]),
  );
}
