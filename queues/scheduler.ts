/**
 * Turns due times into runs. An agent's cursor is the record, and moves in the same step that admits the run. The
 * delayed BullMQ jobs are only alarms, so a restart neither loses a catch-up nor doubles one.
 */
import { randomUUID } from 'node:crypto';
import { Queue, Worker } from 'bullmq';
import type { Agent } from '../src/config/agent.ts';
import { MINUTE, SECOND } from '../src/config/duration.ts';
import type { Roster } from '../src/config/roster.ts';
import type { Ending } from '../src/journal/events.ts';
import { unendedScheduledRun } from '../src/journal/standing.ts';
import type { Redis } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import { type Clock, iso, stopwatch } from '../src/system/clock.ts';
import { within } from '../src/system/timing.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';
import { type Admissions, lineIsFull } from './admissions.ts';
import { readCursor, readLostThrough } from './cursors.ts';
import { type Due, nextDue, settle, unscheduled } from './due-times.ts';
import { logQuietly, queueOptions, workerOptions } from './run-queue.ts';

export const SCHEDULES = 'schedules';

/** The runs that a start catches up on begin this far apart, so that a small machine is not hit by all at once. */
const STAGGER_MS = 500;

/** The agents whose due times passed while no hub was up. */
export interface CatchUp {
  missed: string[];
  caughtUp: string[];
}

export interface SchedulerOptions {
  redis: Redis;
  roster: Pick<Roster, 'all' | 'find'>;
  admissions: Admissions;
  /** Why the agent's due times must not run now, if they must not. */
  whyHeld(agent: string): Promise<Pick<Ending, 'reason' | 'detail'> | undefined>;
  clock: Clock;
  log: Logger;
}

export class Scheduler {
  readonly #options: SchedulerOptions;
  readonly #queue: Queue<{ agent: string }>;
  readonly #alarms = new Map<string, { at: number; jobId: string }>();
  readonly #turns = new Map<string, Promise<void>>();
  #synced = { at: 0, elapsed: stopwatch() };
  #worker?: Worker<{ agent: string }>;
  /** Only while it starts. */
  #catchingUp?: CatchUp;
  /** No due time up to here runs, however little late it is. */
  #lostThrough = 0;

  constructor(options: SchedulerOptions) {
    this.#options = options;
    this.#queue = new Queue<{ agent: string }>(SCHEDULES, queueOptions(options.redis)).on(
      'error',
      logQuietly(options.log),
    );
  }

  async start(): Promise<CatchUp> {
    const { redis, clock, log } = this.#options;
    this.#lostThrough = await readLostThrough(redis, clock());
    await this.#queue.obliterate({ force: true });
    await redis.hset(this.#queue.toKey('meta'), this.#queue.metaValues);
    const catchUp: CatchUp = { missed: [], caughtUp: [] };
    this.#catchingUp = catchUp;
    await this.sync();
    this.#catchingUp = undefined;
    this.#worker = new Worker<{ agent: string }>(
      SCHEDULES,
      ({ id, data: { agent } }) => {
        if (this.#alarms.get(agent)?.jobId === id) this.#alarms.delete(agent);
        return this.#inTurn(agent);
      },
      { ...workerOptions(redis), concurrency: 64 },
    ).on('error', logQuietly(log));
    await this.#worker.waitUntilReady();
    return catchUp;
  }

  /** Looks at every schedule. It writes nothing unless a file, the clock or an alarm has changed. */
  async sync(): Promise<void> {
    this.#synced = { at: this.#options.clock(), elapsed: stopwatch() };
    const present = this.#options.roster.all().map(({ name }) => name);
    await Promise.all([...new Set([...present, ...this.#alarms.keys()])].map((name) => this.#inTurn(name)));
  }

  /** The same, but only if the clock has jumped, an alarm is overdue, or the last look is a minute old. */
  async check(): Promise<void> {
    const [now, elapsedMs] = [this.#options.clock(), this.#synced.elapsed()];
    const hasJumped = Math.abs(now - this.#synced.at - elapsedMs) > SECOND;
    const isOverdue = [...this.#alarms.values()].some(({ at }) => at <= now);
    if (hasJumped || isOverdue || elapsedMs >= MINUTE) await this.sync();
  }

  async stop(): Promise<void> {
    const settled = this.#worker?.close().then(() => Promise.all(this.#turns.values()));
    if (settled && !(await within(2 * SECOND, settled))) void this.#worker?.disconnect().catch(() => {});
    await this.#queue.close();
  }

  /** One agent is looked at by one caller at a time. */
  #inTurn(name: string): Promise<void> {
    const turn = (this.#turns.get(name) ?? Promise.resolve())
      .then(async () => this.#setAlarm(name, await this.#catchUp(name)))
      .catch((error: unknown) => {
        // The next check tries again.
        this.#synced.at = 0;
        logFailure(this.#options.log, `scheduling ${name}`)(error);
      });
    this.#turns.set(name, turn);
    return turn;
  }

  /** Gives every due time up to now its outcome, and returns the next. */
  async #catchUp(name: string): Promise<number | undefined> {
    const { redis, roster, clock } = this.#options;
    const agent = roster.find(name);
    // A file that is broken or gone keeps its cursor: it may be back in a moment, and must not repeat or lose a due time.
    if (typeof agent === 'string') return undefined;
    const { schedule, lateMs } = agent;
    for (;;) {
      const stored = await readCursor(redis, name);
      if (!schedule) {
        if (stored.cursor?.signature)
          await redis.hset(keys.cursors, name, JSON.stringify(unscheduled(stored.cursor)));
        return undefined;
      }
      const now = clock();
      const { cursor, due } = settle(stored.cursor, { schedule, lateMs }, now);
      if (!due) {
        if (cursor !== stored.cursor) await redis.hset(keys.cursors, name, JSON.stringify(cursor));
        return nextDue(cursor, schedule, now);
      }
      await this.#record(agent, due, { from: stored.text, to: JSON.stringify(cursor) });
    }
  }

  async #record(agent: Agent, due: Due, cursor: { from: string; to: string }): Promise<void> {
    const { admissions, clock, log } = this.#options;
    const lateAt = due.kind === 'run' ? due.lateAt : undefined;
    const admitted = {
      agent: agent.name,
      route: 'scheduled' as const,
      task: agent.task,
      dueAt: due.dueAt,
      lateAt,
    };
    let ending = this.#whyMissed(due) ?? (await this.#whySkipped(agent));
    if (ending?.outcome === 'missed') this.#catchingUp?.missed.push(agent.name);
    const place = ending ? 0 : (this.#catchingUp?.caughtUp.push(agent.name) ?? 0);
    const waitMs = Math.max(0, Math.min((place - 1) * STAGGER_MS, Math.floor(((lateAt ?? 0) - clock()) / 2)));
    const summarised = this.#catchingUp !== undefined;
    const { status } = await admissions.admit({ admitted, cursor, ending, waitMs, summarised });
    if (status === 'line_full') {
      ending = skipped(lineIsFull(agent.name));
      await admissions.admit({ admitted, cursor, ending });
    }
    if (ending)
      log.info({ agent: agent.name, outcome: ending.outcome }, `run ${ending.outcome}: ${ending.detail}`);
  }

  #whyMissed(due: Due): Ending | undefined {
    if (due.dueAt <= this.#lostThrough)
      return missed(due, 'between a backup and the first start of the home that was restored from it');
    return due.kind === 'missed' ? missed(due, 'while the schedule was not running') : undefined;
  }

  async #whySkipped(agent: Agent): Promise<Ending | undefined> {
    const held = await this.#options.whyHeld(agent.name);
    if (held) return { ...skipped(held.detail), ...held };
    if (agent.overlap === 'queue') return undefined;
    const earlier = await unendedScheduledRun(this.#options.redis, agent.name);
    return earlier === undefined
      ? undefined
      : skipped(`scheduled run ${earlier} had not ended; \`overlap: queue\` would wait for it`);
  }

  async #setAlarm(agent: string, at: number | undefined): Promise<void> {
    const before = this.#alarms.get(agent);
    if (before?.at === at) return;
    this.#alarms.delete(agent);
    if (before) await this.#queue.remove(before.jobId);
    if (at === undefined) return;
    const jobId = `due-${randomUUID()}`;
    this.#alarms.set(agent, { at, jobId });
    await this.#queue.add(agent, { agent }, { jobId, delay: Math.max(0, at - this.#options.clock()) });
  }
}

const skipped = (detail: string): Ending => ({ outcome: 'skipped', reason: 'overlap', detail, output: '' });

function missed(due: Due, when: string): Ending {
  const which =
    due.kind === 'missed' && due.first !== due.dueAt
      ? `the due times from ${iso(due.first)} to ${iso(due.dueAt)}`
      : `the due time ${iso(due.dueAt)}`;
  return { outcome: 'missed', reason: 'late', detail: `${which} passed ${when}`, output: '' };
}
