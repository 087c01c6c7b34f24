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

/** The journal with the results that came late. This is what a trace shows, and what the archive keeps. */
export async function readWholeJournal(redis: Redis, runId: string): Promise<JournalEvent[]> {
  // In this order, a run that the archiver takes in between is seen as gone, and never as incomplete.
  const [late, events] = await Promise.all([
    redis.lrange(keys.lateResults(runId), 0, -1),
    readJournal(redis, runId),
  ]);
  return events.length > 0 ? [...events, ...late.map((json) => parseEvent(JSON.parse(json)))] : [];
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
