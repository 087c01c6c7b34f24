import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { SECOND } from '../src/config/duration.ts';
import { type Redis, script } from '../src/store/connection.ts';
import { members } from '../src/store/presence.ts';

/** A dead worker is noticed by its lost connection, so a lock only has to run out for a frozen one. */
export const LOCK_MS = 15 * SECOND;

/** The sweeps in a row on which a job must look abandoned. They give its worker time to reconnect, or to lock it again. */
const SIGHTINGS = { workerGone: 2, lockGone: 3 };

// The job may have ended since it was seen, and must not be given a lock then.
const lockIfActive = script(
  ['active', 'lock'],
  ['jobId', 'token'],
  `if redis.call('LPOS', key.active, arg.jobId) then redis.call('SET', key.lock, arg.token, 'PX', ${LOCK_MS}, 'NX') end`,
);

export interface HeldJob {
  token: string;
  control: AbortController;
}

/**
 * Keeps this worker's locks, and puts back the jobs of workers that have died or frozen. BullMQ's own check would wait
 * for a dead worker's lock to expire, write to disk on every round of an idle fleet, and stay locked out after a clock
 * that ran ahead is set right.
 */
export class JobLocks {
  readonly #redis: Redis;
  readonly #queue: Queue<unknown>;
  readonly #held: ReadonlyMap<string, HeldJob>;
  #sightings = new Map<string, number>();

  constructor(redis: Redis, queue: Queue<unknown>, held: ReadonlyMap<string, HeldJob>) {
    this.#redis = redis;
    this.#queue = queue;
    this.#held = held;
  }

  async sweep(): Promise<void> {
    const ours = [...this.#held];
    const active = await this.#redis.lrange(this.#queue.toKey('active'), 0, -1);
    const tokens = active.length > 0 ? await this.#redis.mget(active.map((id) => this.#lock(id))) : [];
    const locks = new Map(active.map((id, index) => [id, tokens[index] ?? null]));

    for (const [jobId, { token, control }] of ours) {
      // A lock also runs out when the clock steps forward or Redis is away. If nobody has taken the job, it is still ours.
      const lock = locks.get(jobId);
      if (lock === null) await this.#takeFreeLock(jobId, token);
      else if (lock !== token) control.abort(new Error('this worker has lost the run'));
    }
    await this.#putBackAbandoned([...locks].filter(([jobId]) => !this.#held.has(jobId)));
  }

  async #putBackAbandoned(others: [jobId: string, token: string | null][]): Promise<void> {
    const alive = others.length > 0 ? await members(this.#redis) : [];
    // With no other worker about, nobody is going to lock a job again.
    const isAlone = alive.filter(({ role }) => role === 'worker').length <= 1;
    const before = this.#sightings;
    this.#sightings = new Map();
    for (const [jobId, token] of others) {
      // A lock's token begins with the id of the worker that took it.
      if (alive.some(({ id }) => token?.startsWith(`${id}:`))) continue;
      const seen = (before.get(`${jobId} ${token}`) ?? 0) + 1;
      if (seen >= SIGHTINGS[token === null && !isAlone ? 'lockGone' : 'workerGone'])
        await this.#putBack(jobId, token);
      else this.#sightings.set(`${jobId} ${token}`, seen);
    }
  }

  /** Moving a job needs its lock's token, so if another sweeper or a new worker got there first, this does nothing. */
  async #putBack(jobId: string, seenToken: string | null): Promise<void> {
    const token = seenToken ?? randomUUID();
    if (seenToken === null) await this.#takeFreeLock(jobId, token);
    await (await this.#queue.getJob(jobId))?.moveToWait(token).catch(() => {});
  }

  #takeFreeLock(jobId: string, token: string): Promise<unknown> {
    return lockIfActive(
      this.#redis,
      { active: this.#queue.toKey('active'), lock: this.#lock(jobId) },
      { jobId, token },
    );
  }

  #lock(jobId: string): string {
    return `${this.#queue.toKey(jobId)}:lock`;
  }
}
