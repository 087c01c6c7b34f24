/** Other programs' jobs that have no run yet. Out of the queue's lists, a job keeps its id and its data, and no worker sees it. */
import type { Redis } from '../src/store/connection.ts';
import { PREFIX } from '../src/store/keys.ts';
import { propertyOf } from '../src/system/errors.ts';
import { parseJson } from '../src/system/text.ts';
import { ownJobId, RUNS } from './run-queue.ts';

const LISTS = ['active', 'wait', 'paused'];
const SORTED_SETS = ['prioritized', 'delayed'];

/** A delayed job's score is its time, with 12 bits more for its order. */
const SCORES_PER_MS = 0x1000;

const keyOf = (name: string): string => `${PREFIX}:${RUNS}:${name}`;

export const isJobLock = (key: string): boolean => key.startsWith(keyOf('')) && key.endsWith(':lock');

/** Those that are due by `now`, oldest first. `admitted` are the jobs that unended runs name. No worker may be running. */
export async function* unadmittedJobs(redis: Redis, now: number, admitted: ReadonlySet<string>) {
  const due = await Promise.all([
    ...LISTS.map(async (list) => (await redis.lrange(keyOf(list), 0, -1)).toReversed()),
    redis.zrange(keyOf('prioritized'), 0, '-1'),
    redis.zrangebyscore(keyOf('delayed'), '-inf', `(${(now + 1) * SCORES_PER_MS}`),
  ]);
  for (const jobId of due.flat().filter((id) => !id.startsWith(ownJobId('')) && !admitted.has(id))) {
    const [data, progress] = await redis.hmget(keyOf(jobId), 'data', 'progress');
    if (propertyOf(parseJson(progress ?? ''), 'runId') === undefined)
      yield { jobId, data: parseJson(data ?? '') };
  }
}

type Transaction = ReturnType<Redis['multi']>;

export function takeJobOut(writes: Transaction, jobId: string): void {
  for (const list of LISTS) writes.lrem(keyOf(list), 0, jobId);
  for (const set of SORTED_SETS) writes.zrem(keyOf(set), jobId);
}

/** The marker is what wakes a worker. */
export function putJobBack(writes: Transaction, jobId: string): void {
  writes.lpush(keyOf('wait'), jobId).zadd(keyOf('marker'), 0, '0');
}

export function dropJob(writes: Transaction, jobId: string): void {
  writes.del(keyOf(jobId), keyOf(`${jobId}:logs`));
}
