/** Has a judge score the runs that were picked for it, after they have ended, so that no delivery waits for it. */

import { scoringSpan } from '../../actors/run-spans.ts';
import { SECOND } from '../../src/config/duration.ts';
import { hasStopFile, isHalted } from '../../src/governance/brakes.ts';
import { diskHalt } from '../../src/governance/disk-halt.ts';
import { fold } from '../../src/journal/fold.ts';
import type { RunState } from '../../src/journal/run-state.ts';
import { addScore } from '../../src/journal/scores.ts';
import { activityBell } from '../../src/store/activity.ts';
import { keys } from '../../src/store/keys.ts';
import { chore } from '../../src/system/chore.ts';
import { sha256 } from '../../src/system/digest.ts';
import { messageOf } from '../../src/system/errors.ts';
import type { Service } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { likelyTraceId, tracingOf } from '../../src/telemetry/tracing.ts';
import type { Fleet } from '../operations/fleet.ts';
import { askJudge } from './ask-judge.ts';

export function startJudging(fleet: Fleet): Service {
  const { clock, log } = fleet.setup;
  const bells = [activityBell(fleet.redis, clock)];
  return chore(
    { everyMs: 2 * SECOND, bells, onError: logFailure(log, 'judging'), patienceMs: SECOND / 2 },
    (signal) =>
      judgeWaiting(fleet, signal).catch((error: unknown) => signal.aborted || Promise.reject(error)),
  );
}

const isStopped = async ({ redis, setup }: Fleet): Promise<boolean> =>
  hasStopFile(setup.home) || (await isHalted(redis)) || (await diskHalt(redis)) !== undefined;

/** A run is taken off the list before it is judged, so a crash costs one sample and cannot recur. A halt or a stop puts it back. */
async function judgeWaiting(fleet: Fleet, signal: AbortSignal): Promise<void> {
  const { redis, history, setup } = fleet;
  while (!signal.aborted && (await redis.llen(keys.judging)) > 0 && !(await isStopped(fleet))) {
    const runId = (await redis.lpop(keys.judging)) ?? '';
    const journal = runId === '' ? [] : await history.journal(runId);
    if (journal.length === 0) continue;
    const run = fold(runId, journal);
    const failure = await judge(run, fleet, signal).catch(messageOf);
    if (failure === undefined) continue;
    if (signal.aborted || (await isStopped(fleet))) await redis.lpush(keys.judging, runId);
    else {
      const fields = { agent: run.admitted.agent, runId, traceId: likelyTraceId(runId) };
      setup.log.warn(fields, `The run was not scored: ${failure}`);
    }
  }
}

/** Gives the reason, if there is no score. */
async function judge(run: RunState, fleet: Fleet, signal: AbortSignal): Promise<string | undefined> {
  const { setup, redis } = fleet;
  const { runId, admitted, ended } = run;
  const agent = setup.roster.find(admitted.agent);
  if (typeof agent === 'string' || !agent.judge) return undefined;
  const { criteria, model: models } = agent.judge;
  const span = scoringSpan(tracingOf(setup), run);
  try {
    const asked = await askJudge(
      run,
      { answer: ended?.output ?? '', criteria, models },
      { fleet, signal, span },
    );
    if (!asked.judgement) return asked.failure;
    const { judgement, model, costUsd } = asked;
    span.set(() => ({ 'arnes.score': judgement.score }));
    const rubric = sha256(JSON.stringify([criteria, models.map((name) => setup.models.get(name)?.id)])).slice(
      0,
      6,
    );
    await addScore(redis, {
      at: setup.clock(),
      runId,
      admittedAt: admitted.at,
      by: 'judge',
      ...judgement,
      model,
      rubric,
      costUsd,
    });
    return undefined;
  } finally {
    span.end();
  }
}
