/** The last phases of a run. */

import { MINUTE } from '../src/config/duration.ts';
import { closeOpenCalls } from '../src/executor/executor.ts';
import type { Ending, Verdict } from '../src/journal/events.ts';
import { Lease } from '../src/journal/lease.ts';
import { isUnverified, type RunState } from '../src/journal/run-state.ts';
import { whyUnpublishable } from '../src/security/public-text.ts';
import { bequestOf, turnOf } from './bequest.ts';
import { hasNoModelLeft } from './outage.ts';
import { endingOf } from './output.ts';
import type { RunScope } from './scope.ts';
import { think } from './think.ts';

const RECALLED: Verdict = {
  outcome: 'cancelled',
  reason: 'cancelled',
  detail: 'the call that it worked for was cut off',
};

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
export async function conclude(scope: RunScope, verdict: Verdict): Promise<void> {
  const { lease, toolbox, hasAudience, succession } = scope;
  const ending = await settle(lease, verdict);
  const { run } = lease;
  const publishable =
    hasAudience && run.admitted.route === 'scheduled'
      ? !isUnverified(run) && !whyUnpublishable(ending.output, run, toolbox.secrets.values)
      : undefined;
  const bequest = await bequestOf(scope, ending);
  await lease.end({ ...ending, publishable }, bequest);
  await succession.wake(bequest.followers ?? []);
}

/** For a run that is cancelled from outside its actor. Nothing follows such a run. */
export async function end(lease: Lease, verdict: Verdict): Promise<void> {
  const ending = await settle(lease, verdict);
  await lease.end(ending, turnOf(lease.run, ending));
}

/** Closes all that is open in the run, and words its end. */
async function settle(lease: Lease, verdict: Verdict): Promise<Ending> {
  await closeOpenCalls(lease);
  await recallResearchers(lease);
  return endingOf(lease.run, verdict);
}

/** Those that were at work when their call was cut off. */
export async function recallResearchers(lease: Lease): Promise<void> {
  for (const [runId, outcome] of lease.run.researchers) {
    const found = outcome ? undefined : await lease.claimResearcher(runId);
    if (found instanceof Lease) await end(found, RECALLED);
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
