/**
 * The hub's own halt, for want of room on its disk. It is gentler than the owner's: no call in flight is aborted, and no
 * run is ended. No run is claimed, and those under way are let go once their calls are recorded.
 */
import { z } from 'zod';
import type { Home } from '../config/home.ts';
import type { Retention } from '../config/retention.ts';
import { formatSize } from '../config/size.ts';
import { audited, storedEntry } from '../journal/audit-entry.ts';
import { type NewsOf, storedNews } from '../journal/news.ts';
import { markOverdueRuns } from '../journal/turns.ts';
import { type Redis, script } from '../store/connection.ts';
import { FORMAT, parseStored } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { type Room, roomOf } from '../store/room.ts';

const BY = 'the disk';

/** Work goes on only well above the floor, or it would halt again at once. */
const RESUME_SHARE = 1.5;

const haltSchema = z.object({ v: z.number(), resumeBytes: z.number(), detail: z.string() });

export type Shortfall = NonNullable<NewsOf<'disk'>['short']>;

export const shortfallOf = (home: Home, { freeBytes, floorBytes }: Room): Shortfall => ({
  path: home.data,
  freeBytes,
  resumeBytes: Math.ceil(floorBytes * RESUME_SHARE),
});

const inWords = ({ path, freeBytes, resumeBytes }: Shortfall): string =>
  `the disk that holds ${path} is nearly full, and was down to ${formatSize(freeBytes)}; ` +
  `work goes on by itself once ${formatSize(resumeBytes)} is free (see \`retention.diskFloor\`)`;

const setScript = script(
  ['diskHalt', 'audit', 'news'],
  ['halt', 'entry', 'news'],
  `
  local was = redis.call('EXISTS', key.diskHalt)
  if arg.halt == '' then redis.call('DEL', key.diskHalt) else redis.call('SET', key.diskHalt, arg.halt) end
  if redis.call('EXISTS', key.diskHalt) == was then return end
  ${audited('arg.entry')}
  redis.call('XADD', key.news, '*', 'e', arg.news)`,
);

export async function haltForRoom(redis: Redis, short: Shortfall, now: number): Promise<void> {
  const detail = inWords(short);
  await setScript(redis, keys, {
    halt: JSON.stringify({ v: FORMAT, resumeBytes: short.resumeBytes, detail }),
    entry: storedEntry({ at: now, type: 'halt', by: BY, detail }),
    news: storedNews({ type: 'disk', short }),
  });
}

export async function liftDiskHalt(redis: Redis, now: number): Promise<void> {
  await markOverdueRuns(redis, now);
  const entry = storedEntry({ at: now, type: 'unhalt', by: BY });
  await setScript(redis, keys, { halt: '', entry, news: storedNews({ type: 'disk' }) });
}

export async function diskHalt(redis: Redis): Promise<z.infer<typeof haltSchema> | undefined> {
  const stored = await redis.get(keys.diskHalt);
  return stored === null ? undefined : parseStored(haltSchema, stored, keys.diskHalt);
}

/** For a command that stands in for the hub, which may have stopped while it was halted. */
export async function liftIfRoomIsBack(redis: Redis, home: Home, now: number): Promise<void> {
  const halt = await diskHalt(redis);
  if (halt && !roomOf(home, halt.resumeBytes).isLow) await liftDiskHalt(redis, now);
}

/** The disk of a private Redis is looked at first: no hub may be watching it, and that Redis may have had to stop. */
export async function whyNoRoom(
  redis: Redis,
  { home, settings }: { home: Home; settings: { redis?: string; retention: Retention } },
): Promise<string | undefined> {
  const room = settings.redis === undefined ? roomOf(home, settings.retention.diskFloor) : undefined;
  return room?.isLow ? inWords(shortfallOf(home, room)) : (await diskHalt(redis))?.detail;
}
