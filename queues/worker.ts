import { Worker } from 'bullmq';
import { SECOND } from '../src/config/duration.ts';
import type { Run } from '../src/journal/run.ts';
import { CUT_OFF_SECONDS, whileCutOff } from '../src/store/link.ts';
import { announce } from '../src/store/presence.ts';
import { type Bell, chore } from '../src/system/chore.ts';
import { Services } from '../src/system/service.ts';
import { within } from '../src/system/timing.ts';
import { logFailure } from '../src/telemetry/log.ts';
import { takeHandedJobs } from './handover.ts';
import { type HeldJob, JobLocks, LOCK_MS } from './job-locks.ts';
import { logQuietly, RUNS, workerOptions } from './run-queue.ts';
import { type WorkOptions, work } from './work.ts';

export interface WorkerOptions extends WorkOptions {
  concurrency: number;
  /** Rings while the fleet has work. */
  activity: Bell;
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
  const { redis, queue, runner, placement, activity, log } = options;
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
      ...workerOptions(redis),
      concurrency: options.concurrency,
      autorun: false,
      lockDuration: LOCK_MS,
      removeOnComplete: { count: 1000 },
      removeOnFail: { count: 1000 },
    },
  );
  worker.on('error', logQuietly(log));

  const services = new Services();
  try {
    await worker.waitUntilReady();
    // It says that it is there only once it can work, or others would wait for a worker that never came up.
    services.add(await announce(redis, 'worker', worker.id, placement?.isCopy()));
  } catch (error) {
    await within(SECOND, Promise.all([worker.close(true), runner.stop()]));
    throw error;
  }
  const handed = placement && takeHandedJobs({ redis, worker, mayTake: () => !placement.isCopy(), log });
  const ended = Promise.race([worker.run(), runner.ended]);
  ended.catch(logFailure(log, 'the worker'));
  const locks = new JobLocks(redis, queue.bull, held, placement !== undefined);
  // Where a link can be cut, a worker must know at all times whether it is alone.
  const bells = placement ? [] : [activity];
  services.add(
    chore({ everyMs: SECOND, bells, onError: logFailure(log, 'recovering jobs'), patienceMs: 0 }, () =>
      locks.sweep(),
    ),
  );
  const reconciling = chore(
    { everyMs: 2 * SECOND, bells: [activity], onError: logFailure(log, 'reconciling the queue') },
    () => queue.reconcile(),
  );

  const abortAll = (why: string): void => {
    for (const { control } of held.values()) control.abort(new Error(why));
  };
  // It can hear of no halt, and its runs are about to go to others. But the only worker on the hub's home keeps its
  // runs, and has the STOP file.
  let giveUp: (() => void) | undefined;
  const unwatch = whileCutOff(redis, () => {
    if (locks.isAlone && !placement?.isCopy()) return;
    if ([...held.values()].some(({ control }) => !control.signal.aborted))
      log.warn(
        `No word from Redis for ${CUT_OFF_SECONDS} s. Aborting the calls in flight, as their runs go to another worker.`,
      );
    abortAll('this worker was cut off from Redis');
    giveUp?.();
  });

  return {
    ended,
    busy: () => held.size,
    async stop(deadline) {
      // BullMQ would close without waiting for the jobs that were handed over.
      const closed = handed
        ? Promise.all([worker.pause(true), handed.stop()]).then(() => worker.close())
        : worker.close();
      runner.drain();
      const givenUp = new Promise<'cut off'>((resolve) => {
        giveUp = () => resolve('cut off');
      });
      const [end] = await Promise.all([Promise.race([closed, deadline, givenUp]), reconciling.stop()]);
      abortAll('the worker is stopping');
      // If Redis is gone nothing more can be recorded, and the journals say enough to resume.
      if (!(await within(end === 'cut off' ? 0 : 5 * SECOND, closed)))
        await within(SECOND, worker.disconnect());
      unwatch();
      await Promise.all([runner.stop(), services.stop()]);
    },
  };
}
