/** Has a judge score the runs that were picked for it, after they have ended, so that no delivery waits for it. */
import { SECOND } from '../../src/config/duration.ts';
import { hasStopFile, isHalted } from '../../src/governance/brakes.ts';
import { fold, type RunState } from '../../src/journal/fold.ts';
import { addScore } from '../../src/journal/scores.ts';
import { keys } from '../../src/store/keys.ts';
import { loopService, type Service } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Fleet } from '../operations/fleet.ts';
import { askJudge } from './ask-judge.ts';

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
    if (journal.length > 0) await judge(fold(runId, journal), fleet, signal);
  }
}

async function judge(run: RunState, fleet: Fleet, signal: AbortSignal): Promise<void> {
  const { roster, clock, log } = fleet.setup;
  const { runId, admitted, ended } = run;
  const agent = roster.find(admitted.agent);
  if (typeof agent === 'string' || !agent.judge) return;
  const { criteria, model: models } = agent.judge;
  const asked = await askJudge(run, { answer: ended?.output ?? '', criteria, models }, { fleet, signal });
  if (!asked.judgement)
    return log.warn({ agent: agent.name, runId }, `The run was not scored: ${asked.failure}`);
  const { judgement, model, costUsd } = asked;
  await addScore(fleet.redis, {
    at: clock(),
    runId,
    admittedAt: admitted.at,
    by: 'judge',
    ...judgement,
    model,
    costUsd,
  });
}
