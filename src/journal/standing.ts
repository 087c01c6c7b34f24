/** What the journals add up to: where each agent stands. */
import { z } from 'zod';
import { MODES } from '../config/words.ts';
import type { Redis } from '../store/connection.ts';
import { keys } from '../store/keys.ts';

const lastRunSchema = z.object({
  v: z.number(),
  runId: z.string(),
  mode: z.enum(MODES),
  detail: z.string(),
  at: z.number(),
  /** Retention has removed the run itself. */
  pruned: z.boolean().optional(),
});

export type LastRun = z.infer<typeof lastRunSchema>;

export async function lastRun(redis: Redis, agent: string): Promise<LastRun | undefined> {
  const stored = await redis.hget(keys.lastRuns, agent);
  return stored === null ? undefined : lastRunSchema.parse(JSON.parse(stored));
}

export const lineLength = (redis: Redis, agent: string): Promise<number> => redis.zcard(keys.line(agent));

export const agentsWithRuns = (redis: Redis): Promise<string[]> => redis.smembers(keys.lines);

export async function unendedScheduledRun(redis: Redis, agent: string): Promise<string | undefined> {
  const [runId] = await redis.zrange(keys.scheduled(agent), 0, '0');
  return runId;
}
