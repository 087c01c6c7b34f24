/** What a worker does with one job. */

import { DelayedError, type Job, UnrecoverableError, WaitingError } from 'bullmq';
import { HOUR, SECOND } from '../src/config/duration.ts';
import type { History } from '../src/journal/history.ts';
import type { Wanted } from '../src/journal/lease.ts';
import { type Run, toRun } from '../src/journal/run.ts';
import { awaitedCall, type RunState } from '../src/journal/run-state.ts';
import type { Redis } from '../src/store/connection.ts';
import { isClosedHere } from '../src/store/refusals.ts';
import type { Service } from '../src/system/service.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';
import type { Admissions } from './admissions.ts';
import { handToHub } from './handover.ts';
import { lockOf } from './job-locks.ts';
import { type RunRef, runOfJob } from './outside-jobs.ts';
import { ownJobId, type RunQueue } from './run-queue.ts';

/** What takes a run forward. It is the supervisor, which this layer does not know. */
export interface Runner extends Required<Service> {
  advance(wanted: Wanted, signal: AbortSignal): Promise<RunState | 'not_live' | 'not_its_turn'>;
  drain(): void;
}

/** Of a worker on an outside Redis, which other machines may use too. */
export interface Placement {
  /** Whether its home is another than the hub's. */
  isCopy(): boolean;
  /** Asked only if it is. */
  isForHub(run: RunRef): boolean;
}

export interface WorkOptions {
  redis: Redis;
  queue: RunQueue;
  admissions: Admissions;
  history: History;
  runner: Runner;
  placement?: Placement;
  log: Logger;
}

const waitMsOf = (run: RunState): number => awaitedCall(run)?.asked?.timeoutMs ?? run.parked?.waitMs ?? 0;

export async function work(
  job: Job<unknown>,
  signal: AbortSignal,
  options: WorkOptions,
): Promise<Run | undefined> {
  const { redis, queue, admissions, history, runner, placement, log } = options;
  const { id = '', token = '' } = job;
  const leaveToHub = async (): Promise<never> => {
    await handToHub(redis, queue.bull, job);
    throw new WaitingError();
  };
  try {
    const wanted = await runOfJob(job, queue.bull.toKey(id), admissions);
    if (placement?.isCopy() && placement.isForHub(wanted)) return await leaveToHub();
    const { runId, agent } = wanted;
    const ticket = placement ? `${token} ${lockOf(queue.bull, id)}` : '';
    const run = await runner.advance({ runId, ...queue.lineOf(agent), ticket }, signal);
    if (run === 'not_its_turn' || (run !== 'not_live' && run.waiting)) {
      await job.moveToDelayed(Date.now() + (run === 'not_its_turn' ? HOUR : waitMsOf(run)), job.token);
      // This may be the job of an approval, woken by its deadline or by hand. Waking never means "approved".
      if (run === 'not_its_turn')
        await queue.expireApprovalOf(runId).catch(logFailure(log, 'expiring an approval'));
      // The run ahead may have ended, or the owner decided, just before this job was delayed. Or this one has made room.
      await queue.wakeNext(agent).catch(logFailure(log, 'waking a run'));
      throw new DelayedError();
    }
    if (run !== 'not_live' && !run.ended) {
      // This fails if the job's lock is gone, and then the job is someone else's, or is swept up.
      await job.moveToWait(job.token).catch(() => {});
      throw new WaitingError();
    }
    await queue.wakeNext(agent);
    if (job.id === ownJobId(runId)) return undefined;
    const ended = run === 'not_live' ? await history.run(runId) : toRun(run);
    if (!ended) throw new UnrecoverableError(`run ${runId} has ended, and is in the hub's archive`);
    return ended;
  } catch (error) {
    // The hub may know an agent that this copy lacks, and has the archive.
    if (error instanceof UnrecoverableError && placement?.isCopy()) return leaveToHub();
    if ([DelayedError, WaitingError, UnrecoverableError].some((kind) => error instanceof kind)) throw error;
    if (!signal.aborted)
      log[isClosedHere(error) ? 'debug' : 'error'](
        { err: error, jobId: job.id },
        'a job could not be worked, and will be tried again',
      );
    await job.moveToDelayed(Date.now() + 5 * SECOND, job.token).catch(() => {});
    throw new DelayedError();
  }
}
