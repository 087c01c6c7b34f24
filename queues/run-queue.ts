/**
 * The one BullMQ queue that all agents share. A job is only a reminder that a run wants a worker. The agent's line
 * says whose turn it is, so a job is safe to receive twice, and one that is lost can be made again.
 */
import { Queue } from 'bullmq';
import { agentsWithRuns, headOfLine, type InLine } from '../src/journal/standing.ts';
import type { Redis } from '../src/store/connection.ts';
import { PREFIX } from '../src/store/keys.ts';
import type { Logger } from '../src/telemetry/log.ts';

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

export class RunQueue {
  readonly bull: Queue<unknown>;
  readonly concurrencyOf: (agent: string) => number;
  readonly #redis: Redis;

  constructor(redis: Redis, concurrencyOf: (agent: string) => number, log: Logger) {
    this.bull = new Queue<unknown>(RUNS, queueOptions(redis)).on('error', logQuietly(log));
    this.#redis = redis;
    this.concurrencyOf = concurrencyOf;
  }

  async add(runId: string, agent: string): Promise<void> {
    await this.bull.add(agent, { runId, agent }, { jobId: ownJobId(runId) });
  }

  /** Wakes the agent's parked runs whose turn has come. */
  async wakeNext(agent: string): Promise<void> {
    for (const run of await this.#head(agent)) if (!run.everClaimed) await this.#wake(run, agent);
  }

  /** Gives each run whose turn it is a job that will be worked, whatever crash or hand removed or parked its own. */
  async reconcile(): Promise<void> {
    for (const agent of await agentsWithRuns(this.#redis)) {
      for (const run of await this.#head(agent)) await this.#wake(run, agent);
    }
  }

  stop(): Promise<void> {
    return this.bull.close();
  }

  #head(agent: string): Promise<InLine[]> {
    return headOfLine(this.#redis, agent, this.concurrencyOf(agent));
  }

  async #wake({ runId, outsideJobId }: InLine, agent: string): Promise<void> {
    for (const jobId of outsideJobId ? [outsideJobId, ownJobId(runId)] : [ownJobId(runId)]) {
      const state = await this.bull.getJobState(jobId);
      // Promoting fails only if someone else has just done it.
      if (state === 'delayed') await (await this.bull.getJob(jobId))?.promote().catch(() => {});
      if (state !== 'unknown' && state !== 'completed' && state !== 'failed') return;
    }
    await this.add(runId, agent);
  }
}
