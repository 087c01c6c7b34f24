/**
 * How a worker with its own copy of the home passes a job to one on the hub's. BullMQ gives any job to any worker, and
 * one that was put back would come straight to the same worker. So the job stays active, and its lock changes hands.
 */
import { Job, type Worker } from 'bullmq';
import { MINUTE, SECOND } from '../src/config/duration.ts';
import { duplicate, type Redis, script } from '../src/store/connection.ts';
import { keys, PREFIX } from '../src/store/keys.ts';
import { repeat, type Service } from '../src/system/service.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';
import { FOR_THE_HUB, LOCK_MS, lockOf } from './job-locks.ts';

/** If nobody takes it, the lock runs out like any other, so no job can be stuck here. */
const WAITS_MS = 10 * MINUTE;

const channelOf = (redis: Redis): string => `${PREFIX}:${redis.options.db ?? 0}:handed`;

const handScript = script(
  ['lock', 'handed'],
  ['jobId', 'token', 'since', 'channel'],
  `
  if redis.call('GET', key.lock) ~= arg.token then return end
  redis.call('SET', key.lock, '${FOR_THE_HUB}', 'PX', ${WAITS_MS})
  redis.call('ZADD', key.handed, arg.since, arg.jobId)
  redis.call('PUBLISH', arg.channel, '')`,
);

const takeScript = script(
  ['prefix', 'handed'],
  ['token'],
  `
  while redis.call('EXISTS', key.handed) == 1 do
    local jobId = redis.call('ZPOPMIN', key.handed)[1]
    local lock = key.prefix .. jobId .. ':lock'
    if redis.call('GET', lock) == '${FOR_THE_HUB}' then
      redis.call('SET', lock, arg.token, 'PX', ${LOCK_MS})
      return jobId
    end
  end`,
);

export async function handToHub(
  redis: Redis,
  queue: Pick<Worker, 'toKey'>,
  job: Job<unknown>,
): Promise<void> {
  const { id: jobId = '', token = '', timestamp: since } = job;
  const args = { jobId, token, since, channel: channelOf(redis) };
  await handScript(redis, { lock: lockOf(queue, jobId), handed: keys.handed }, args);
}

export interface Taker<Result> {
  redis: Redis;
  worker: Worker<unknown, Result>;
  mayTake(this: void): boolean;
  log: Logger;
}

/** Works the jobs that are handed over, in the worker's own slots. A stop resolves once it holds none. */
export function takeHandedJobs<Result>({ redis, worker, mayTake, log }: Taker<Result>): Service {
  const slots = worker.concurrency;
  const working = new Set<Promise<unknown>>();
  const onError = logFailure(log, 'taking a job that was left to the hub');
  let [tokens, isStopped, isAsked] = [0, false, false];
  let latest = Promise.resolve();

  const shareSlots = (): void => {
    worker.concurrency = Math.max(1, slots - working.size);
  };
  const takeAll = async (): Promise<void> => {
    isAsked = false;
    while (!isStopped && mayTake() && working.size < slots) {
      const token = `${worker.id}:handed-${tokens++}`;
      const jobId = await takeScript(redis, { prefix: worker.toKey(''), handed: keys.handed }, { token });
      if (typeof jobId !== 'string') return;
      const job = await Job.fromId<unknown, Result>(worker, jobId);
      if (!job || isStopped) continue;
      job.token = token;
      const worked = worker
        .processJob(job, token, () => false)
        .catch(onError)
        .finally(() => {
          working.delete(worked);
          shareSlots();
          void look();
        });
      working.add(worked);
      shareSlots();
    }
  };
  const look = (): Promise<void> => {
    if (!isAsked) latest = latest.then(takeAll).catch(onError);
    isAsked = true;
    return latest;
  };

  // The rounds alone would do, only later.
  const listener = duplicate(redis).on('message', () => void look());
  listener.subscribe(channelOf(redis)).catch((error: unknown) => isStopped || onError(error));
  const rounds = repeat(2 * SECOND, look, onError, 0);
  return {
    async stop() {
      isStopped = true;
      listener.disconnect();
      await Promise.all([rounds.stop(), ...working]);
    },
  };
}
