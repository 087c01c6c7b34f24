import { duplicate, type Redis } from '../src/store/connection.ts';

export type Entry = [id: string, fields: string[]];

interface Reading {
  signal: AbortSignal;
  count: number;
  /** After this long with no entry, an empty batch is given. Default: never. */
  quietMs?: number;
}

/** The oldest entries of a stream, again and again, until the signal aborts. The reader deletes those it is done with. */
export async function* batchesOf(
  redis: Redis,
  stream: string,
  { signal, count, quietMs = 0 }: Reading,
): AsyncGenerator<Entry[]> {
  const reader = duplicate(redis);
  const hangUp = (): void => reader.disconnect();
  signal.addEventListener('abort', hangUp);
  try {
    while (!signal.aborted) {
      const streams = await reader.xread('COUNT', count, 'BLOCK', quietMs, 'STREAMS', stream, '0');
      yield streams?.[0]?.[1] ?? [];
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  }
}
