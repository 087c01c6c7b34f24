import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import type { Redis } from '../src/store/connection.ts';
import { members } from '../src/store/presence.ts';

/**
 * Puts back the jobs of workers that have died or frozen. BullMQ's own check would wait for the lock to expire, write
 * to disk on every round of an idle fleet, and stay locked out after a clock that ran ahead is set right.
 */
export class AbandonedJobs {
  readonly #redis: Redis;
  readonly #queue: Queue<unknown>;
  readonly #isOurs: (jobId: string) => boolean;
  #suspects = new Set<string>();

  constructor(redis: Redis, queue: Queue<unknown>, isOurs: (jobId: string) => boolean) {
    this.#redis = redis;
    this.#queue = queue;
    this.#isOurs = isOurs;
  }

  /** A job must look abandoned on two sweeps in a row, which gives a worker time to reconnect to a restarted Redis. */
  async sweep(): Promise<void> {
    const active = (await this.#redis.lrange(this.#queue.toKey('active'), 0, -1)).filter(
      (id) => !this.#isOurs(id),
    );
    const suspects = new Set<string>();
    if (active.length > 0) {
      const [tokens, alive] = await Promise.all([
        this.#redis.mget(active.map((id) => this.#lock(id))),
        members(this.#redis),
      ]);
      for (const [index, jobId] of active.entries()) {
        const token = tokens[index] ?? undefined;
        // A lock's token begins with the id of the worker that took it.
        if (alive.some(({ id }) => token?.startsWith(`${id}:`))) continue;
        if (this.#suspects.has(`${jobId} ${token}`)) await this.#putBack(jobId, token);
        else suspects.add(`${jobId} ${token}`);
      }
    }
    this.#suspects = suspects;
  }

  /** Moving a job needs its lock's token, so if another sweeper or a new worker got there first, this does nothing. */
  async #putBack(jobId: string, seenToken: string | undefined): Promise<void> {
    const token = seenToken ?? randomUUID();
    if (seenToken === undefined) await this.#redis.set(this.#lock(jobId), token, 'PX', 2000, 'NX');
    await (await this.#queue.getJob(jobId))?.moveToWait(token).catch(() => {});
  }

  #lock(jobId: string): string {
    return `${this.#queue.toKey(jobId)}:lock`;
  }
}
