/** Reads the journals that are still in Redis. */
import type { Redis } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { type JournalEvent, parseEvent } from './events.ts';

type Entry = [id: string, fields: string[]];

const toEvent = ([, [, json = '']]: Entry): JournalEvent => parseEvent(JSON.parse(json));

/** The run's first `length` events, or all. Empty if Redis does not hold the run. */
export async function readJournal(redis: Redis, runId: string, length?: number): Promise<JournalEvent[]> {
  return (await redis.xrange(keys.journal(runId), '-', length ?? '+')).map(toEvent);
}

/** The events after the first `seen`. It blocks its connection for up to `waitMs` while there are none. */
export async function awaitEvents(
  redis: Redis,
  runId: string,
  seen: number,
  waitMs: number,
): Promise<JournalEvent[]> {
  const streams = await redis.xread('BLOCK', waitMs, 'STREAMS', keys.journal(runId), `${seen}-0`);
  return streams?.[0]?.[1].map(toEvent) ?? [];
}
