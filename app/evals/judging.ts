/** Has a judge score the runs that were picked for it, after they have ended, so that no delivery waits for it. */
import { SECOND } from '../../src/config/duration.ts';
import { judgementIn, judgeRequest } from '../../src/context/judge.ts';
import { hasStopFile, isHalted } from '../../src/governance/brakes.ts';
import { fold, type RunState } from '../../src/journal/fold.ts';
import { addScore } from '../../src/journal/scores.ts';
import { costUsd, usageOf } from '../../src/models/cost.ts';
import { keys } from '../../src/store/keys.ts';
import { loopService, type Service } from '../../src/system/service.ts';
import { oneLine } from '../../src/system/text.ts';
import { pause } from '../../src/system/timing.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Fleet } from '../operations/fleet.ts';
import { metered } from './metered.ts';

export const startJudging = (fleet: Fleet): Service =>
  loopService(async (signal) => {
    for (; !signal.aborted; await pause(2 * SECOND, signal)) {
      await judgeWaiting(fleet, signal).catch(
        (error: unknown) => signal.aborted || logFailure(fleet.setup.log, 'judging')(error),
      );
    }
  }, 0);

/** A run is taken off the list before it is judged. A crash then costs one sample, and never the same call twice. */
async function judgeWaiting(fleet: Fleet, signal: AbortSignal): Promise<void> {
  const { redis, history, setup } = fleet;
  while (!signal.aborted && (await redis.llen(keys.judging)) > 0) {
    if (hasStopFile(setup.home) || (await isHalted(redis))) return;
    const runId = (await redis.lpop(keys.judging)) ?? '';
    const journal = runId === '' ? [] : await history.journal(runId);
    const run = journal.length > 0 ? fold(runId, journal) : undefined;
    const failure = run && (await judge(run, fleet, signal));
    if (failure)
      setup.log.warn(
        { agent: run.admitted.agent, runId },
        `The run was not scored: ${oneLine(failure, 500)}`,
      );
  }
}

/** Gives the reason if none of the judge's models scored it. */
async function judge(run: RunState, fleet: Fleet, signal: AbortSignal): Promise<string | undefined> {
  const { roster, models, redact, clock } = fleet.setup;
  const { runId, admitted, ended } = run;
  const agent = roster.find(admitted.agent);
  if (typeof agent === 'string' || !agent.judge) return undefined;
  const judged = {
    answer: ended?.output ?? '',
    criteria: agent.judge.criteria && redact(agent.judge.criteria),
  };

  let failure: string | undefined;
  for (const name of agent.judge.model) {
    const model = models.get(name);
    if (!model) continue;
    const { request, estimate } = judgeRequest(run, judged, model);
    const attempt = await metered(model, { fleet, agent: agent.name }).complete(request, signal);
    const judgement = attempt.ok ? judgementIn(redact(attempt.text)) : undefined;
    failure = `${name}: ${attempt.ok ? 'its reply had no score' : attempt.detail}`;
    if (!judgement) continue;
    const usage = usageOf(attempt, { estimate, maxOutput: model.maxOutput, latencyMs: 0 });
    const cost = { model: name, costUsd: costUsd(usage, model.price) };
    await addScore(fleet.redis, {
      at: clock(),
      runId,
      admittedAt: admitted.at,
      by: 'judge',
      ...judgement,
      ...cost,
    });
    return undefined;
  }
  return failure;
}
