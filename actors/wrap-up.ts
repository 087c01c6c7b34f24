/** The last phases of a run. */
import { MINUTE } from '../src/config/duration.ts';
import { threadEntryOf } from '../src/context/thread-entry.ts';
import { closeOpenCalls } from '../src/executor/executor.ts';
import type { Verdict } from '../src/journal/events.ts';
import type { Lease } from '../src/journal/lease.ts';
import { hasNoModelLeft } from './outage.ts';
import { endingOf } from './output.ts';
import type { RunScope } from './scope.ts';
import { think } from './think.ts';

/** Gives the model one last call, with no tools, to sum up. If no model or money is left, the harness writes the summary. */
export async function wrapUp(scope: RunScope, verdict: Verdict): Promise<void> {
  const { lease } = scope;
  await closeOpenCalls(lease);
  await lease.append({ type: 'wrapping_up', ...verdict });
  if (lease.run.steps.length === 0 || scope.signal.aborted) return;

  // A run that is out of time gets only a little more.
  const limitMs = verdict.reason === 'timeout' ? lease.run.prepared?.limits.timeoutMs : undefined;
  const timer =
    limitMs &&
    setTimeout(() => scope.abort(new Error('the summary took too long')), Math.min(limitMs, MINUTE));
  try {
    while (!lease.run.summary && !hasNoModelLeft(lease.run) && !scope.signal.aborted) {
      const { short, compaction } = await think(scope);
      if (short) break;
      if (compaction) await lease.append(compaction);
    }
  } finally {
    clearTimeout(timer);
  }
}

export async function end(lease: Lease, verdict: Verdict): Promise<void> {
  await closeOpenCalls(lease);
  const { run } = lease;
  const ending = endingOf(run, verdict);
  await lease.end(ending, run.admitted.thread === undefined ? undefined : threadEntryOf(run, ending.output));
}
