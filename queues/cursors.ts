import type { Redis } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import { type Cursor, cursorSchema } from './due-times.ts';

/** An agent's cursor, and its stored text, against which a move is compared. */
export async function readCursor(redis: Redis, agent: string): Promise<{ text: string; cursor?: Cursor }> {
  const text = (await redis.hget(keys.cursors, agent)) ?? '';
  return { text, cursor: text === '' ? undefined : cursorSchema.parse(JSON.parse(text)) };
}

const LOST_THROUGH = 'lostThrough';
const NEXT_START = 'the next start';

/** The home that a backup was taken from may have run any due time since. So those up to the next start are missed. */
export async function loseUntilNextStart(redis: Redis): Promise<void> {
  await redis.hset(keys.meta, LOST_THROUGH, NEXT_START);
}

/** For a hub that starts. The time is kept, for an agent whose file is mended only later; one that a wrong clock gave is not. */
export async function readLostThrough(redis: Redis, now: number): Promise<number> {
  const stored = await redis.hget(keys.meta, LOST_THROUGH);
  if (stored === NEXT_START) await redis.hset(keys.meta, LOST_THROUGH, now);
  return stored === NEXT_START ? now : Number(stored) <= now ? Number(stored) : 0;
}
