/**
 * The one BullMQ queue that all agents share. A job is only a reminder that a run wants a worker. The agent's line
 * says whose turn it is, so a job is safe to receive twice, and one that is lost can be made again.
 */

import { Queue } from 'bullmq';
import { SECOND } from '../src/config/duration.ts';
import { isHalted } from '../src/governance/brakes.ts';
import { decide, expireApprovals, withdrawOwnApprovals } from '../src/journal/decisions.ts';
import { agentsWithRuns } from '../src/journal/standing.ts';
import { type Line, type Onlooker, type Ready, readyRuns, unpark } from '../src/journal/turns.ts';
import type { Redis } from '../src/store/connection.ts';
import { keys, PREFIX } from '../src/store/keys.ts';
import type { Logger } from '../src/telemetry/log.ts';
import { jobState } from './job-state.ts';

export const RUNS = 'runs';

export const ownJobId = (runId: string): string => `run-${runId}`;

/** BullMQ reports each failed reconnection, which the connection's owner already does once. */
export const logQuietly = (log: Logger) => (error: Error) => log.debug({ err: error }, 'queue error');

export const queueOptions = (connection: Redis) => ({
  connection,
  prefix: PREFIX,
  // The store has checked the server, and BullMQ would print its opinion to the console.
  skipVersionCheck: true,
  streams: { events: { maxLen: 1000 } },
  defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
});

export const workerOptions = (connection: Redis) => ({
  ...queueOptions(connection),
  // Without the server's version a worker waits in whole seconds, and each delayed job is up to a second late.
  skipVersionCheck: false,
  skipStalledCheck: true,
  runRetryDelay: SECOND,
});

export interface RunQueueOptions extends Onlooker {
  concurrencyOf(agent: string): number;
  /** A digest of the agent's file, by which a worker elsewhere knows at once that its copy is stale. */
  fileOf?(agent: string): string | undefined;
  log: Logger;
}

export class RunQueue {
  readonly bull: Queue<unknown>;
  readonly #options: RunQueueOptions;

  constructor(options: RunQueueOptions) {
    this.bull = new Queue<unknown>(RUNS, queueOptions(options.redis)).on('error', logQuietly(options.log));
    this.#options = options;
  }

  async add(runId: string, agent: string, delay?: number): Promise<void> {
    await this.bull.add(
      agent,
      { runId, agent, file: this.#options.fileOf?.(agent) },
      { jobId: ownJobId(runId), delay },
    );
  }

  lineOf(agent: string): Line {
    return { agent, concurrency: this.#options.concurrencyOf(agent), ticket: '' };
  }

  /** Wakes the agent's runs whose turn has come. */
  async wakeNext(agent: string): Promise<void> {
    for (const run of await this.#ready(agent)) if (!run.working) await this.#wake(run, agent);
  }

  /** Gives each run whose turn it is a job that will be worked, whatever crash, clock or hand removed or delayed its own. */
  async reconcile(): Promise<void> {
    const { redis, clock, seesStopFile } = this.#options;
    await expireApprovals(redis, clock());
    if (seesStopFile?.() || (await isHalted(redis))) await withdrawOwnApprovals(redis, clock());
    for (const agent of await agentsWithRuns(redis)) {
      for (const run of await this.#ready(agent)) await this.#wake(run, agent);
    }
  }

  /** Cancels the approval that the run waits for, if there is one and its deadline has come. */
  async expireApprovalOf(runId: string): Promise<void> {
    const { redis, clock } = this.#options;
    const id = await redis.hget(keys.live(runId), 'asked');
    if (id !== null) await decide(redis, id, clock());
  }

  /** Ends the waits of one agent's parked runs, or of all. Each looks again at what it was waiting for. */
  async unpark(only?: string): Promise<void> {
    const { redis } = this.#options;
    for (const agent of only === undefined ? await agentsWithRuns(redis) : [only]) {
      await unpark(redis, this.lineOf(agent));
      await this.wakeNext(agent);
    }
  }

  /** Has the run's job looked at now, if it has one. */
  async promote({ runId, outsideJobId }: Omit<Ready, 'working'>): Promise<boolean> {
    for (const jobId of outsideJobId ? [outsideJobId, ownJobId(runId)] : [ownJobId(runId)]) {
      const state = await jobState(this.#options.redis, this.bull, jobId);
      // Promoting fails only if someone else has just done it.
      if (state === 'delayed') await (await this.bull.getJob(jobId))?.promote().catch(() => {});
      if (state !== 'gone') return true;
    }
    return false;
  }

  stop(): Promise<void> {
    return this.bull.close();
  }

  #ready(agent: string): Promise<Ready[]> {
    return readyRuns(this.#options, this.lineOf(agent));
  }

  async #wake(run: Ready, agent: string): Promise<void> {
    if (!(await this.promote(run))) await this.add(run.runId, agent);
  }
}
