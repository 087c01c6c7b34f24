/** Reads the news and fills the outbox. Both happen in one step, so no crash loses a message or writes it twice. */
import { randomUUID } from 'node:crypto';
import { SECOND } from '../src/config/duration.ts';
import type { Message } from '../src/journal/message.ts';
import { type News, parseNews } from '../src/journal/news.ts';
import { type Redis, script } from '../src/store/connection.ts';
import { FORMAT } from '../src/store/format.ts';
import { keys } from '../src/store/keys.ts';
import { type Clock, iso } from '../src/system/clock.ts';
import { loopService, type Service } from '../src/system/service.ts';
import { within } from '../src/system/timing.ts';
import { batchesOf } from './batches.ts';
import { MAX_WAITING, type Outbox } from './outbox.ts';

const BATCH = 100;

/** With no news, this is how often the clock is looked at, for the digest. */
const QUIET_MS = 30 * SECOND;

type Told = Record<string, string>;

export interface HeraldOptions {
  redis: Redis;
  outbox: Outbox;
  /** Decides what to say, given what was said before. It belongs to the supervisors, which this layer does not know. */
  compose(this: void, told: Told, news: News[]): Promise<{ told: Told; messages: Message[] }>;
  clock: Clock;
}

// The revision makes this safe to receive twice, and keeps a command that stands in for the hub from doubling its work.
const commitScript = script(
  ['told', 'news'],
  ['revision', 'changes'],
  `
  if (redis.call('HGET', key.told, 'revision') or '') ~= arg.revision then return end
  redis.call('HINCRBY', key.told, 'revision', 1)
  local changes = cjson.decode(arg.changes)
  for field, value in pairs(changes.told) do redis.call('HSET', key.told, field, value) end
  for _, id in ipairs(changes.read) do redis.call('XDEL', key.news, id) end
  for _, post in ipairs(changes.posts) do
    if redis.call('RPUSH', post.outbox, post.message) > ${MAX_WAITING} then redis.call('LPOP', post.outbox) end
  end`,
);

export function startHerald(options: HeraldOptions): Service {
  const { redis } = options;
  const reading = loopService(async (signal) => {
    await announce(options);
    for await (const _ of batchesOf(redis, keys.news, { signal, count: 1, quietMs: QUIET_MS }))
      await announce(options);
  });
  return {
    ended: reading.ended,
    async stop() {
      await reading.stop();
      await within(redis.status === 'ready' ? 2 * SECOND : 0, announce(options));
    },
  };
}

async function announce({ redis, outbox, compose, clock }: HeraldOptions): Promise<void> {
  // In this order, news that another herald takes in between leaves the revision stale.
  const [{ revision = '', ...before }, entries] = await Promise.all([
    redis.hgetall(keys.told),
    redis.xrange(keys.news, '-', '+', 'COUNT', BATCH),
  ]);
  const news = entries.map(([, [, json = '']]) => parseNews(JSON.parse(json)));
  const { told, messages } = await compose(before, news);

  const changed = Object.entries(told).filter(([field, value]) => before[field] !== value);
  if (entries.length + changed.length + messages.length === 0) return;
  const posts = messages.flatMap(({ to, ...message }) => {
    const stored = JSON.stringify({ v: FORMAT, id: randomUUID(), at: iso(clock()), ...message });
    return outbox.destinations
      .filter((name) => to?.includes(name) ?? true)
      .map((name) => ({ outbox: keys.outbox(name), message: stored }));
  });
  const changes = JSON.stringify({
    told: Object.fromEntries(changed),
    read: entries.map(([id]) => id),
    posts,
  });
  await commitScript(redis, keys, { revision, changes });
  if (posts.length > 0) outbox.wake();
}
