/** A key's contents as pages of plain values. Unlike Redis's own dumps, these load into any version of it, or of Valkey. */
import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import type { Redis } from '../../src/store/connection.ts';
import { PREFIX } from '../../src/store/keys.ts';

/** An item may have a megabyte or a few bytes, so each page is sized by the one before. */
const PAGE = { first: 4, most: 256, bytes: 256 * 1024 };

export const keyType = z.enum(['string', 'list', 'set', 'zset', 'hash', 'stream']);

const value = z.union([z.string(), z.object({ base64: z.string() })]);

export const pageSchema = z.object({
  key: z.string().startsWith(`${PREFIX}:`),
  type: keyType,
  ttlMs: z.number().optional(),
  /** Each is a value; a field and its value; a score and its member; or an id, and then fields and values. */
  items: z.array(z.array(value)),
});

export type Page = z.infer<typeof pageSchema>;

type Item = Buffer[];

/** Reads up to `count` items from `from`, and says from where the next are read, if there may be more. */
type Reader = (redis: Redis, key: string, count: number, from?: string) => Promise<[Item[], next?: string]>;

const alone = (values: Buffer[]): Item[] => values.map((one) => [one]);

const paired = (values: Buffer[]): Item[] =>
  values.flatMap((_, index) => (index % 2 === 0 ? [values.slice(index, index + 2)] : []));

const byRank =
  (read: (redis: Redis, key: string, first: number, last: number) => Promise<Item[]>): Reader =>
  async (redis, key, count, from = '0') => {
    const items = await read(redis, key, Number(from), Number(from) + count - 1);
    return [items, items.length < count ? undefined : String(Number(from) + count)];
  };

const byCursor =
  (command: 'sscanBuffer' | 'hscanBuffer', itemsOf: (values: Buffer[]) => Item[]): Reader =>
  async (redis, key, count, from = '0') => {
    const [cursor, values] = await redis[command](key, from, 'COUNT', count);
    return [itemsOf(values), String(cursor) === '0' ? undefined : String(cursor)];
  };

const READERS: Record<Page['type'], Reader> = {
  string: async (redis, key) => [alone([await redis.getBuffer(key)].filter((one) => one !== null))],
  list: byRank(async (redis, key, first, last) => alone(await redis.lrangeBuffer(key, first, last))),
  set: byCursor('sscanBuffer', alone),
  hash: byCursor('hscanBuffer', paired),
  zset: byRank(async (redis, key, first, last) =>
    paired(await redis.zrangeBuffer(key, first, String(last), 'WITHSCORES')).map((pair) => pair.toReversed()),
  ),
  async stream(redis, key, count, from = '-') {
    const entries = await redis.xrangeBuffer(key, from, '+', 'COUNT', count);
    const next = entries.length < count ? undefined : `(${String(entries.at(-1)?.[0])}`;
    return [entries.map(([id, fields]) => [id, ...fields]), next];
  },
};

const WRITERS: Record<Page['type'], string> = {
  string: 'SET',
  list: 'RPUSH',
  set: 'SADD',
  hash: 'HSET',
  zset: 'ZADD',
  stream: 'XADD',
};

/** The key must not change meanwhile. */
export async function* itemsOf(redis: Redis, key: string, type: Page['type']): AsyncGenerator<Page['items']> {
  let [count, from]: [number, string?] = [PAGE.first];
  do {
    const [items, next] = await READERS[type](redis, key, count, from);
    if (items.length > 0) yield items.map((item) => item.map(toValue));
    const bytes = items.flat().reduce((total, { length }) => total + length, 1);
    [count, from] = [Math.min(PAGE.most, 4 * count, Math.ceil((count * PAGE.bytes) / bytes)), next];
  } while (from !== undefined);
}

const toValue = (bytes: Buffer): z.infer<typeof value> =>
  isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') };

/** In one transaction, so that Redis syncs its file once. */
export async function loadPages(redis: Redis, pages: Page[]): Promise<void> {
  const writes = redis.multi();
  for (const { key, type, ttlMs, items } of pages) {
    const values = items.map((item) =>
      item.map((one) => (typeof one === 'string' ? one : Buffer.from(one.base64, 'base64'))),
    );
    for (const args of type === 'stream' ? values : [values.flat()]) writes.call(WRITERS[type], key, ...args);
    if (ttlMs !== undefined) writes.pexpire(key, ttlMs);
  }
  for (const [error] of (await writes.exec()) ?? []) if (error) throw error;
}
