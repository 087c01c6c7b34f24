/** The tools that a router's model picked for each agent's scheduled task. One is kept for each agent, until its question changes. */
import { z } from 'zod';
import { parseJson } from '../system/text.ts';
import type { Redis } from './connection.ts';
import { FORMAT } from './format.ts';
import { keys } from './keys.ts';

const stored = z.object({ question: z.string(), tools: z.array(z.string()) });

export async function pickedBefore(
  redis: Redis,
  agent: string,
  question: string,
): Promise<string[] | undefined> {
  const { data } = stored.safeParse(parseJson((await redis.hget(keys.picks, agent)) ?? ''));
  return data?.question === question ? data.tools : undefined;
}

export async function keepPick(redis: Redis, agent: string, pick: z.infer<typeof stored>): Promise<void> {
  await redis.hset(keys.picks, agent, JSON.stringify({ v: FORMAT, ...pick }));
}
