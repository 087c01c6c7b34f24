/** What the hub says of its home, so that a worker with a copy of its own can tell whether that is a true one. */
import { randomUUID } from 'node:crypto';
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Home } from '../config/home.ts';
import { type Clock, stopwatch } from '../system/clock.ts';
import { ifExists } from '../system/errors.ts';
import type { Redis } from './connection.ts';
import { FORMAT, parseStored } from './format.ts';
import { keys } from './keys.ts';

const digests = z.record(z.string(), z.string());

const hubHomeSchema = z.object({
  mark: z.string(),
  /** What is read once, at the start: each setting, and the tools' files. */
  loaded: digests,
  /** What is read at each use: the agents and the skills. */
  live: digests,
  /** How far the hub's clock is ahead of Redis's. */
  aheadMs: z.number(),
});

export type HubHome = z.infer<typeof hubHomeSchema>;

const markFile = (home: Home): string => join(home.data, 'hub-mark');

/** Each start of the hub makes a new one, so not even a clone of its disk passes for its folder. */
export function renewMark(home: Home): void {
  writeFileSync(`${markFile(home)}.new`, randomUUID(), { flush: true });
  renameSync(`${markFile(home)}.new`, markFile(home));
}

/** The same for all who share the folder, under whatever path. A copy of the file has another inode. */
export const markOf = (home: Home): string =>
  ifExists(() => `${readFileSync(markFile(home), 'utf8')} ${statSync(markFile(home)).ino}`) ?? '';

export async function publishHubHome(redis: Redis, hubHome: HubHome): Promise<void> {
  const json = JSON.stringify({ v: FORMAT, ...hubHome });
  if ((await redis.get(keys.hubHome)) !== json) await redis.set(keys.hubHome, json);
}

/** Undefined until a hub has run on this Redis. */
export async function readHubHome(redis: Redis): Promise<HubHome | undefined> {
  const json = await redis.get(keys.hubHome);
  return json === null ? undefined : parseStored(hubHomeSchema, json, keys.hubHome);
}

/** Whether this home is a copy, and so has neither the archive nor the workspaces of the hub. */
export const isCopy = (home: Home, hubHome: HubHome | undefined): boolean =>
  hubHome !== undefined && hubHome.mark !== markOf(home);

const SLOWEST_READING_MS = 1000;

/** How far this clock is ahead of Redis's. Undefined if the answer took too long to tell. */
export async function aheadOfRedis(redis: Redis, clock: Clock): Promise<number | undefined> {
  const elapsed = stopwatch();
  const [seconds, micros] = await redis.time();
  const [now, tookMs] = [clock(), elapsed()];
  const redisNow = Number(seconds) * 1000 + Number(micros) / 1000 + tookMs / 2;
  return tookMs > SLOWEST_READING_MS ? undefined : Math.round(now - redisNow);
}
