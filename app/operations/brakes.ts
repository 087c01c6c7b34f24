/** How the owner stops one agent or one run. */
import { traceClaim } from '../../actors/run-spans.ts';
import { brakeVerdict } from '../../actors/verdicts.ts';
import { end } from '../../actors/wrap-up.ts';
import { SECOND } from '../../src/config/duration.ts';
import { agentBreaker } from '../../src/executor/guard.ts';
import { markCancelled, pausedAgents, setPaused } from '../../src/governance/brakes.ts';
import { claim } from '../../src/journal/lease.ts';
import { LeaseLost } from '../../src/journal/lease-errors.ts';
import type { Run } from '../../src/journal/run.ts';
import { members } from '../../src/store/presence.ts';
import { Obstacle, UsageError } from '../../src/system/errors.ts';
import { tracingOf } from '../../src/telemetry/tracing.ts';
import { resetBreaker } from '../../supervisors/breakers.ts';
import { knownAgent } from './agents.ts';
import type { Fleet } from './fleet.ts';
import { findRun } from './trace.ts';

/** How long a run's worker gets to abort its calls and end it. After that it is taken for dead or frozen. */
const WORKER_PATIENCE_MS = 5 * SECOND;

/** The agent's runs under way are not stopped. An agent whose file is broken can be paused too. */
export async function pauseAgent({ redis, setup }: Fleet, typed: string, by?: string): Promise<string> {
  const agent = knownAgent(setup.roster, typed);
  await setPaused(redis, agent, true, setup.clock(), by);
  return agent;
}

/** This also closes the agent's breaker, and has its parked runs try again. */
export async function resumeAgent(
  { redis, setup, queue }: Fleet,
  typed: string,
  by?: string,
): Promise<string> {
  const agent = knownAgent(setup.roster, typed, await pausedAgents(redis));
  // While it is still paused, a look at its line marks the scheduled runs that have become too late.
  await queue.wakeNext(agent);
  await Promise.all([
    setPaused(redis, agent, false, setup.clock(), by),
    resetBreaker(redis, agentBreaker(agent)),
  ]);
  await queue.unpark(agent);
  return agent;
}

/** Gives the run once it has ended. It may have ended in another way just before the cancellation reached it. */
export async function cancelRun(fleet: Fleet, prefix: string, by?: string): Promise<Run> {
  const { redis, history, queue } = fleet;
  const runId = await findRun(history, prefix);
  const [admitted] = await history.journal(runId);
  if (admitted?.type === 'admitted' && admitted.parent)
    throw new UsageError(
      `${runId} is a researcher. Cancel the run that it works for, ${admitted.parent.runId}.`,
    );
  const marked = await markCancelled(redis, runId, fleet.setup.clock(), by);
  let run = await history.follow(runId, AbortSignal.abort());
  if (!marked) throw new Obstacle(`Run ${runId} has already ended, as ${run.outcome}.`);

  if (run.state === 'running' && (await members(redis)).length > 0)
    run = await history.follow(runId, AbortSignal.timeout(WORKER_PATIENCE_MS));
  if (run.state === 'ended') return run;
  await takeOverAndEnd(fleet, run);
  // Its job is what answers an outside producer, and the next run in its line may go.
  await queue.promote({ runId, ...marked });
  await queue.wakeNext(run.agent);
  return history.follow(runId, AbortSignal.timeout(WORKER_PATIENCE_MS));
}

async function takeOverAndEnd({ claimer, queue, setup }: Fleet, { runId, agent }: Run): Promise<void> {
  const lease = await claim(claimer, { runId, ...queue.lineOf(agent) });
  const verdict = typeof lease !== 'string' && brakeVerdict(lease.run, lease.brake);
  if (!verdict) return;
  const traced = await traceClaim(tracingOf(setup), lease, claimer.redis);
  // A worker that claims it meanwhile ends it in the same way.
  await end(lease, verdict).catch((error: unknown) => {
    if (!(error instanceof LeaseLost)) throw error;
  });
  traced.end();
}
