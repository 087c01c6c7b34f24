import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { SECOND } from '../src/config/duration.ts';
import { type Redis, script } from '../src/store/connection.ts';
import { CUT_OFF_SECONDS } from '../src/store/link.ts';
import { type Member, members, seenToDie } from '../src/store/presence.ts';

/** A dead worker is noticed by its lost connection, so a lock only has to run out for a frozen one. */
export const LOCK_MS = 15 * SECOND;

/** The sweeps in a row on which a job must look abandoned. They give its worker time to reconnect, or to lock it again. */
const SIGHTINGS = {
  workerGone: 2,
  lockGone: 3,
  // It may be alive behind a broken link. By then it is back, or has aborted its calls and killed its commands.
  workerSilent: CUT_OFF_SECONDS + 5,
};

/** The token of a job that waits for a worker on the hub's home. */
export const FOR_THE_HUB = 'for-the-hub';

export const lockOf = (queue: Pick<Queue, 'toKey'>, jobId: string): string => `${queue.toKey(jobId)}:lock`;

// The job may have ended since it was seen, and must not be given a lock then.
const lockIfActive = script(
  ['active', 'lock'],
  ['jobId', 'token'],
  `if redis.call('LPOS', key.active, arg.jobId) then redis.call('SET', key.lock, arg.token, 'PX', ${LOCK_MS}, 'NX') end`,
);

/** A lock's token begins with the id of the worker that took it. */
const took = ({ id }: Member, token: string | null): boolean => token?.startsWith(`${id}:`) ?? false;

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
  readonly #isShared: boolean;
  #sightings = new Map<string, number>();
  #alive: Member[] = [];
  /** Those who are alive, or still have a lock. */
  #known: Member[] = [];

  /** `isShared` says that workers may reach this Redis over a network. */
  constructor(redis: Redis, queue: Queue<unknown>, held: ReadonlyMap<string, HeldJob>, isShared = false) {
    this.#isShared = isShared;
    this.#redis = redis;
    this.#queue = queue;
    this.#held = held;
  }

  /** Whether there was no other worker, when that could last be told. */
  get isAlone(): boolean {
    return this.#alive.filter(({ role }) => role === 'worker').length <= 1;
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
    await this.#putBackAbandoned(
      [...locks].filter(([jobId, token]) => !this.#held.has(jobId) && token !== FOR_THE_HUB),
    );
  }

  async #putBackAbandoned(others: [jobId: string, token: string | null][]): Promise<void> {
    const alive = others.length > 0 || this.#isShared ? await members(this.#redis) : [];
    const gone = this.#known.filter(
      (member) =>
        !alive.some(({ id }) => id === member.id) && others.some(([, token]) => took(member, token)),
    );
    [this.#alive, this.#known] = [alive, [...alive, ...gone]];
    const before = this.#sightings;
    this.#sightings = new Map();
    for (const [jobId, token] of others) {
      if (alive.some((member) => took(member, token))) continue;
      const seen = (before.get(`${jobId} ${token}`) ?? 0) + 1;
      if (seen >= this.#sightingsFor(token)) await this.#putBack(jobId, token);
      else this.#sightings.set(`${jobId} ${token}`, seen);
    }
  }

  #sightingsFor(token: string | null): number {
    // With no other worker about, nobody is going to lock a job again.
    if (token === null) return this.isAlone ? SIGHTINGS.workerGone : SIGHTINGS.lockGone;
    const isDead = !this.#isShared || this.#known.some((member) => took(member, token) && seenToDie(member));
    return isDead ? SIGHTINGS.workerGone : SIGHTINGS.workerSilent;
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
    return lockOf(this.#queue, jobId);
  }
}
