/** What the journals add up to: where each agent stands, and what today has cost. */
import { z } from 'zod';
import { MODES } from '../config/words.ts';
import { type Redis, script } from '../store/connection.ts';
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

export async function unendedScheduledRun(redis: Redis, agent: string): Promise<string | undefined> {
  const [runId] = await redis.zrange(keys.scheduled(agent), 0, '0');
  return runId;
}

const overdueScript = script(
  ['scheduled'],
  ['now'],
  `
  for _, runId in ipairs(redis.call('ZRANGEBYSCORE', key.scheduled, '-inf', arg.now)) do
    redis.call('HSET', '${keys.live('')}' .. runId, 'overdue', 1)
    redis.call('ZREM', key.scheduled, runId)
  end`,
);

/**
 * For the first worker after a time with none. The scheduled runs that became too late meanwhile will end when they are
 * claimed, and from now on keep no due time from running.
 */
export async function markOverdueRuns(redis: Redis, now: number): Promise<void> {
  for (const agent of await agentsWithRuns(redis))
    await overdueScript(redis, { scheduled: keys.scheduled(agent) }, { now });
}
