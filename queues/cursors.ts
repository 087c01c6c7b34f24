import type { Redis } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import { type Cursor, cursorSchema } from './due-times.ts';

/** An agent's cursor, and its stored text, against which a move is compared. */
export async function readCursor(redis: Redis, agent: string): Promise<{ text: string; cursor?: Cursor }> {
  const text = (await redis.hget(keys.cursors, agent)) ?? '';
  return { text, cursor: text === '' ? undefined : cursorSchema.parse(JSON.parse(text)) };
}
