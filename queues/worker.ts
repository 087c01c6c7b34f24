import { DelayedError, type Job, UnrecoverableError, WaitingError, Worker } from 'bullmq';
import { HOUR, SECOND } from '../src/config/duration.ts';
import { awaitedCall, type RunState } from '../src/journal/fold.ts';
import type { History } from '../src/journal/history.ts';
import type { Wanted } from '../src/journal/lease.ts';
import { type Run, toRun } from '../src/journal/run.ts';
import type { Redis } from '../src/store/connection.ts';
import { announce } from '../src/store/presence.ts';
import { repeat, type Service } from '../src/system/service.ts';
import { within } from '../src/system/timing.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';
import type { Admissions } from './admissions.ts';
import { type HeldJob, JobLocks, LOCK_MS } from './job-locks.ts';
import { runOfJob } from './outside-jobs.ts';
import { logQuietly, ownJobId, queueOptions, RUNS, type RunQueue } from './run-queue.ts';

/** What takes a run forward. It is the supervisor, which this layer does not know. */
export interface Runner extends Required<Service> {
  advance(wanted: Wanted, signal: AbortSignal): Promise<RunState | 'not_live' | 'not_its_turn'>;
  drain(): void;
}

export interface WorkerOptions {
  redis: Redis;
  queue: RunQueue;
  admissions: Admissions;
  history: History;
  runner: Runner;
  concurrency: number;
  log: Logger;
}

export interface RunWorker {
  /** How many runs it holds. */
  busy(): number;
  /** Rejects if it can take no more jobs. */
  ended: Promise<unknown>;
  /** Takes no more jobs. The calls in flight get until `deadline` resolves, and are then aborted. */
  stop(deadline: Promise<unknown>): Promise<void>;
}

export async function startWorker(options: WorkerOptions): Promise<RunWorker> {
  const { redis, queue, runner, log } = options;
  const held = new Map<string, HeldJob>();

  const worker = new Worker<unknown, Run | undefined>(
    RUNS,
    async (job) => {
      const { id = '', token = '' } = job;
      held.get(id)?.control.abort(new Error('the run was claimed anew'));
      const control = new AbortController();
      held.set(id, { token, control });
      try {
        return await work(job, control.signal, options);
      } finally {
        if (held.get(id)?.control === control) held.delete(id);
      }
    },
    {
      ...queueOptions(redis),
      concurrency: options.concurrency,
      autorun: false,
      lockDuration: LOCK_MS,
      runRetryDelay: SECOND,
      skipStalledCheck: true,
      removeOnComplete: { count: 1000 },
      removeOnFail: { count: 1000 },
    },
  );
  worker.on('error', logQuietly(log));

  // It says that it is there only once it can work, or others would wait for a worker that never came up.
  const presence = await worker
    .waitUntilReady()
    .then(() => announce(redis, 'worker', worker.id))
    .catch(async (error: unknown) => {
      await within(SECOND, Promise.all([worker.close(true), runner.stop()]));
      throw error;
    });
  const ended = Promise.race([worker.run(), runner.ended]);
  ended.catch(logFailure(log, 'the worker'));
  const locks = new JobLocks(redis, queue.bull, held);
  const upkeep = [
    repeat(SECOND, () => locks.sweep(), logFailure(log, 'recovering jobs')),
    repeat(2 * SECOND, () => queue.reconcile(), logFailure(log, 'reconciling the queue')),
  ];

  return {
    ended,
    busy: () => held.size,
    async stop(deadline) {
      const closed = worker.close();
      runner.drain();
      await Promise.all([Promise.race([closed, deadline]), ...upkeep.map((task) => task.stop())]);
      for (const { control } of held.values()) control.abort(new Error('the worker is stopping'));
      // If Redis is gone nothing more can be recorded, and the journals say enough to resume.
      if (!(await within(5 * SECOND, closed))) await within(SECOND, worker.disconnect());
      await Promise.all([runner.stop(), presence.stop()]);
    },
  };
}

const waitMsOf = (run: RunState): number => awaitedCall(run)?.asked?.timeoutMs ?? run.parked?.waitMs ?? 0;

async function work(
  job: Job<unknown>,
  signal: AbortSignal,
  options: WorkerOptions,
): Promise<Run | undefined> {
  const { queue, admissions, history, runner, log } = options;
  try {
    const { runId, agent } = await runOfJob(job, admissions);
    const run = await runner.advance({ runId, ...queue.lineOf(agent) }, signal);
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
    if ([DelayedError, WaitingError, UnrecoverableError].some((kind) => error instanceof kind)) throw error;
    log.error({ err: error, jobId: job.id }, 'a job could not be worked, and will be tried again');
    await job.moveToDelayed(Date.now() + 5 * SECOND, job.token).catch(() => {});
    throw new DelayedError();
  }
}
