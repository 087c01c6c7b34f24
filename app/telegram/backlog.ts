/** What the owner has done that is stored, and not yet acted on. */
import { SECOND } from '../../src/config/duration.ts';
import type { Redis } from '../../src/store/connection.ts';
import { parseStored } from '../../src/store/format.ts';
import { keys } from '../../src/store/keys.ts';
import { pause } from '../../src/system/timing.ts';
import { type Heard, type HeardOf, heardSchema } from './updates.ts';

/** An album has up to 10 files, and up to 100 messages can be forwarded at once. */
const MOST_TOGETHER = 101;

/** The owner's app cuts a longer text into several messages. */
const LOOKS_CUT = 3500;

export interface Waiting {
  entry: string;
  heard: Heard;
}

async function oldest(redis: Redis, count: number): Promise<Waiting[]> {
  return (await redis.xrange(keys.telegramUpdates, '-', '+', 'COUNT', count)).map(
    ([entry, [, json = '']]) => ({ entry, heard: parseStored(heardSchema, json, keys.telegramUpdates) }),
  );
}

export const hasHalt = async (redis: Redis): Promise<boolean> =>
  (await oldest(redis, Number.MAX_SAFE_INTEGER)).some(
    ({ heard }) => heard.type === 'command' && heard.name === 'halt',
  );

/** The oldest act. A comment and what it forwards, an album, or a long text is one act and several messages, so this waits a moment for more. */
export async function nextAct(redis: Redis, signal: AbortSignal): Promise<Waiting[]> {
  for (let known = 0; ; ) {
    const waiting = await oldest(redis, MOST_TOGETHER);
    const end = waiting.findIndex(
      ({ heard }, index) => index > 0 && !goesOn(waiting[index - 1]?.heard, heard),
    );
    const last = waiting.at(-1)?.heard;
    if (end > 0) return waiting.slice(0, end);
    if (last?.type !== 'message' || waiting.length === known) return waiting;
    known = waiting.length;
    await pause(last.album || looksCut(last) || known > 1 ? SECOND : SECOND / 4, signal);
  }
}

const looksCut = ({ words }: HeardOf<'message'>): boolean => words.length >= LOOKS_CUT;

function goesOn(before: Heard | undefined, next: Heard): boolean {
  if (before?.type !== 'message' || next.type !== 'message') return false;
  if (before.chatId !== next.chatId || before.chat.topic !== next.chat.topic) return false;
  if (next.album !== undefined && next.album === before.album) return true;
  return Math.abs(next.sentAt - before.sentAt) <= 2 * SECOND && (next.words === '' || looksCut(before));
}
