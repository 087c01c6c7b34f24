/**
 * What a thread remembers, in one hash of bounded size: its opening, each recent turn in brief (`brief:N`) with what it
 * carries (`heritage:N`), and the calls of the latest turns in more detail (`calls:N`). The whole of each turn is in its run's journal.
 */
import { z } from 'zod';
import type { Redis } from '../store/connection.ts';
import { FORMAT, refuseNewer } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { type EarlierTurn, earlierTurn, type Thread } from './events.ts';
import { type Heritage, heritage, joined } from './heritage.ts';

export const MAX_THREADS = 1000;

/** Of a turn from before there were labels. */
const UNKNOWN: Heritage = { untrusted: ['earlier turns'], private: ['earlier turns'], quotes: [], links: [] };

export interface ThreadName {
  agent: string;
  thread: string;
}

/** What a run adds to its thread when it ends. */
export interface ThreadEntry {
  brief: EarlierTurn;
  calls: EarlierTurn['calls'];
  /** Kept only if this is the thread's first turn. */
  opening: EarlierTurn;
  shown: string[];
  heritage: Heritage;
  /** How much is kept of the briefs before this one, and as much again of their calls. */
  keepBytes: number;
}

const idOf = ({ agent, thread }: ThreadName): string => `${agent}/${thread}`;

export const THREAD_ARGS = ['thread', 'brief', 'calls', 'opening', 'shown', 'heritage', 'keepBytes'] as const;

export function threadArgs(
  { agent, thread }: { agent: string; thread?: string },
  entry: ThreadEntry | undefined,
): Record<(typeof THREAD_ARGS)[number], string | number> {
  const json = (part: unknown): string => JSON.stringify(part ?? null);
  return {
    thread: entry && thread !== undefined ? idOf({ agent, thread }) : '',
    brief: json(entry?.brief),
    calls: json(entry?.calls),
    opening: json(entry?.opening),
    shown: json(entry?.shown),
    heritage: json(entry?.heritage),
    keepBytes: entry?.keepBytes ?? 0,
  };
}

// It only appends, so two runs of one thread that end together lose nothing of each other's.
// Threads are aged by use and not by the clock, which may jump.
export const ADD_TO_THREAD = `
  if arg.thread ~= '' then
    local thread = '${keys.thread('')}' .. arg.thread
    local turn = redis.call('HINCRBY', thread, 'turns', 1)
    redis.call('HSET', thread, 'v', ${FORMAT}, 'shown', arg.shown, 'heritage:' .. turn, arg.heritage)
    redis.call('HSETNX', thread, 'opening', arg.opening)
    for _, part in ipairs({'brief', 'calls'}) do
      redis.call('HSET', thread, part .. ':' .. turn, arg[part])
      local bytes = 0
      for earlier = turn - 1, 1, -1 do
        local size = redis.call('HSTRLEN', thread, part .. ':' .. earlier)
        if size == 0 then break end
        if bytes > tonumber(arg.keepBytes) then
          redis.call('HDEL', thread, part .. ':' .. earlier)
          if part == 'brief' and earlier > 1 then redis.call('HDEL', thread, 'heritage:' .. earlier) end
        end
        bytes = bytes + size + 100
      end
    end
    local newest = redis.call('ZRANGE', key.threads, -1, -1, 'WITHSCORES')[2] or 0
    redis.call('ZADD', key.threads, newest + 1, arg.thread)
    if redis.call('ZCARD', key.threads) > ${MAX_THREADS} then
      redis.call('DEL', '${keys.thread('')}' .. redis.call('ZPOPMIN', key.threads)[1])
    end
  end`;

/** Undefined for a thread with no turns. */
export async function readThread(redis: Redis, name: ThreadName): Promise<Thread | undefined> {
  const stored = await redis.hgetall(keys.thread(idOf(name)));
  if (stored.turns === undefined) return undefined;
  refuseNewer(stored.v, `The thread ${idOf(name)}`);
  const read = <Part>(field: string, schema: z.ZodType<Part>): Part | undefined =>
    stored[field] === undefined ? undefined : schema.parse(JSON.parse(stored[field]));

  const turns: EarlierTurn[] = [];
  const carried = [read('heritage:1', heritage) ?? UNKNOWN];
  for (let number = Number(stored.turns); number > 0; number--) {
    const brief = read(`brief:${number}`, earlierTurn);
    if (!brief) break;
    if (number > 1) carried.splice(1, 0, read(`heritage:${number}`, heritage) ?? UNKNOWN);
    turns.unshift({ ...brief, calls: read(`calls:${number}`, earlierTurn.shape.calls) ?? brief.calls });
  }
  const opening = stored['brief:1'] === undefined ? read('opening', earlierTurn) : undefined;
  return { opening, turns, shown: read('shown', z.array(z.string())) ?? [], heritage: joined(carried) };
}

export const turnsIn = async (redis: Redis, name: ThreadName): Promise<number> =>
  Number(await redis.hget(keys.thread(idOf(name)), 'turns'));

export async function forgetThread(redis: Redis, name: ThreadName): Promise<void> {
  await redis
    .multi()
    .del(keys.thread(idOf(name)))
    .zrem(keys.threads, idOf(name))
    .exec();
}
