/** The journals that are still in Redis. */
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Redis } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { type JournalEvent, parseEvent } from './events.ts';

/** A long result is most of what Redis holds and writes. Huffman codes alone take two fifths off it, and are quick. */
const PACKING = {
  fromChars: 1024,
  mark: Buffer.from('z'),
  options: { strategy: constants.Z_HUFFMAN_ONLY, memLevel: 5, windowBits: 9, chunkSize: 2048 },
};

/** An event as its stream holds it: JSON, or the mark and then that JSON deflated. */
export function storedEvent(event: JournalEvent): string | Buffer {
  const json = JSON.stringify(event);
  if (event.type !== 'result' || json.length < PACKING.fromChars) return json;
  return Buffer.concat([PACKING.mark, deflateRawSync(json, PACKING.options)]);
}

function toEvent([, [, stored]]: [id: Buffer, fields: Buffer[]]): JournalEvent {
  const json =
    stored && stored[0] === PACKING.mark[0]
      ? inflateRawSync(stored.subarray(1), { chunkSize: 4000 })
      : stored;
  return parseEvent(JSON.parse(String(json)));
}

/** The run's first `length` events, or all. Empty if Redis does not hold the run. */
export async function readJournal(redis: Redis, runId: string, length?: number): Promise<JournalEvent[]> {
  return (await redis.xrangeBuffer(keys.journal(runId), '-', length ?? '+')).map(toEvent);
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
  const streams = await redis.xreadBuffer('BLOCK', waitMs, 'STREAMS', keys.journal(runId), `${seen}-0`);
  return streams?.[0]?.[1].map(toEvent) ?? [];
}
