/** The last phases of a run. */

import { MINUTE } from '../src/config/duration.ts';
import { threadEntryOf } from '../src/context/thread-entry.ts';
import { closeOpenCalls } from '../src/executor/executor.ts';
import type { Verdict } from '../src/journal/events.ts';
import { Lease } from '../src/journal/lease.ts';
import { isUnverified, type RunState } from '../src/journal/run-state.ts';
import { whyUnpublishable } from '../src/security/public-text.ts';
import { hasNoModelLeft } from './outage.ts';
import { endingOf } from './output.ts';
import type { RunScope } from './scope.ts';
import { think } from './think.ts';

/** Gives the model one last call, with no tools, to sum up. If no model or money is left, the harness writes the summary. */
export async function wrapUp(scope: RunScope, verdict: Verdict): Promise<void> {
  const { lease } = scope;
  await closeOpenCalls(lease);
  await recallResearchers(lease);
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

/** For the run's own actor. A scheduled run's report may have to pass the filter on public text. */
export function conclude({ lease, toolbox, hasAudience }: RunScope, verdict: Verdict): Promise<void> {
  const isFiltered = hasAudience && lease.run.admitted.route === 'scheduled';
  const isPublishable = (output: string): boolean =>
    !isUnverified(lease.run) && !whyUnpublishable(output, lease.run, toolbox.secrets.values);
  return end(lease, verdict, isFiltered ? isPublishable : undefined);
}

/** With `isPublishable`, the outcome also says whether its output may go to an audience. */
export async function end(
  lease: Lease,
  verdict: Verdict,
  isPublishable?: (output: string) => boolean,
): Promise<void> {
  await closeOpenCalls(lease);
  await recallResearchers(lease);
  const { run } = lease;
  const ending = endingOf(run, verdict);
  await lease.end(
    { ...ending, publishable: isPublishable?.(ending.output) },
    run.admitted.thread === undefined ? undefined : threadEntryOf(run, ending.output),
  );
}

/** Those that were at work when their call was cut off. */
export async function recallResearchers(lease: Lease): Promise<void> {
  for (const [runId, outcome] of lease.run.researchers) {
    const found = outcome ? undefined : await lease.claimResearcher(runId);
    if (found instanceof Lease)
      await end(found, {
        outcome: 'cancelled',
        reason: 'cancelled',
        detail: 'the call that it worked for was cut off',
      });
    if (found) await recordResearched(lease, found instanceof Lease ? found.run : found);
  }
}

/** Adds an ended researcher's cost to its parent's, once. */
export async function recordResearched(
  parent: Lease,
  { runId, ended, steps, costUsd }: RunState,
): Promise<void> {
  if (ended && !parent.run.researchers.get(runId))
    await parent.append({
      type: 'researched',
      researcher: runId,
      outcome: ended.outcome,
      steps: steps.length,
      costUsd,
    });
}
