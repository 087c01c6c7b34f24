/** What the journals add up to: where each agent stands, and what today has cost. */
import { z } from 'zod';
import { MODES } from '../config/words.ts';
import type { Redis } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { roundUsd } from './run.ts';

const lastRunSchema = z.object({
  v: z.number(),
  runId: z.string(),
  mode: z.enum(MODES),
  detail: z.string(),
  at: z.number(),
});

export type LastRun = z.infer<typeof lastRunSchema>;

export async function lastRun(redis: Redis, agent: string): Promise<LastRun | undefined> {
  const stored = await redis.hget(keys.lastRuns, agent);
  return stored === null ? undefined : lastRunSchema.parse(JSON.parse(stored));
}

export const spentOn = async (redis: Redis, day: string): Promise<number> =>
  roundUsd(Number(await redis.get(keys.spent(day))));

export interface InLine {
  runId: string;
  everClaimed: boolean;
  outsideJobId?: string;
}

/** The first runs of an agent's line. */
export async function headOfLine(redis: Redis, agent: string, count: number): Promise<InLine[]> {
  const runIds = await redis.zrange(keys.line(agent), 0, String(count - 1));
  return Promise.all(
    runIds.map(async (runId) => {
      const [epoch, job] = await redis.hmget(keys.live(runId), 'epoch', 'job');
      return { runId, everClaimed: epoch !== '0', outsideJobId: job || undefined };
    }),
  );
}

export const lineLength = (redis: Redis, agent: string): Promise<number> => redis.zcard(keys.line(agent));

export const agentsWithRuns = (redis: Redis): Promise<string[]> => redis.smembers(keys.lines);

/** An unended scheduled run of the agent that was not yet too late at `since`. */
export async function unendedScheduledRun(
  redis: Redis,
  agent: string,
  since: number,
): Promise<string | undefined> {
  const [runId] = await redis.zrangebyscore(keys.scheduled(agent), since, '+inf', 'LIMIT', 0, 1);
  return runId;
}
