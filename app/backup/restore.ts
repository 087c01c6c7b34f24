/** Makes a home from a backup. It comes up halted, and with nothing in it that would go on by itself. */
import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { loseUntilNextStart } from '../../queues/cursors.ts';
import { isJobLock } from '../../queues/unadmitted-jobs.ts';
import { formatSize } from '../../src/config/size.ts';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { type Verification, verifyChain } from '../../src/governance/audit/verify.ts';
import { storedEntry } from '../../src/journal/audit-entry.ts';
import { ringReminders } from '../../src/journal/reminders.ts';
import type { Redis } from '../../src/store/connection.ts';
import { homeId, openDataFolder } from '../../src/store/data-folder.ts';
import { keys } from '../../src/store/keys.ts';
import { claimServer, markFormat } from '../../src/store/ownership.ts';
import { iso } from '../../src/system/clock.ts';
import { messageOf, Obstacle, UsageError } from '../../src/system/errors.ts';
import { Services } from '../../src/system/service.ts';
import type { Place } from '../operations/fleet.ts';
import { backUp } from './backup.ts';
import { holdUnendedRuns } from './held-runs.ts';
import { backupNameAt } from './places.ts';
import { setAsideUnsent } from './set-aside.ts';
import { Site } from './site.ts';
import { onKeys } from './snapshot.ts';
import { keysLike, openTarget, pointAt, refuseOccupied, type Target } from './target-redis.ts';
import { type Contents, inspectBackup, unpackFiles, unpackKeys } from './unpack.ts';
import { listWaiting, type Waiting } from './waiting.ts';

/** These describe the first home's machine and processes; or, for the judge, would spend money a second time. */
const LEFT_BEHIND = [keys.halt, keys.diskHalt, keys.hubHome, keys.handed, keys.unloadedEdits, keys.judging];

const META_LEFT_BEHIND = ['home', 'where', 'http', 'hubUp'];

export interface RestoreOptions {
  /** What the folder holds may be moved aside, and with it the keys of its own outside Redis. */
  replace?: boolean;
  /** So may the keys of an outside Redis that is another home's. */
  replaceRedis?: boolean;
  /** `private` or an address, in place of the one in the backup's settings. */
  redis?: string;
  signal?: AbortSignal;
}

export interface Restored {
  home: string;
  halted: true;
  takenAt: string;
  files: number;
  keys: number;
  hasSecrets: boolean;
  audit: Verification;
  /** The folder that keeps what was there before. */
  before: string | null;
  waiting: Waiting[];
}

export async function restore(place: Place, file: string, options: RestoreOptions = {}): Promise<Restored> {
  const { home, clock } = place;
  const { replace, signal } = options;
  const site = new Site(home, file);
  const contents = await inspectBackup(file, signal);
  if (site.occupants().length > 0 && !replace)
    throw new UsageError(
      `${home.root} is not empty. Restore into another folder with --home, or add --replace, which moves what is there into a folder within it.`,
    );
  try {
    await site.open();
    requireRoom(home.root, contents);
    await unpackFiles(file, site.stage.root, signal);
    if (options.redis !== undefined) pointAt(site.stage, options.redis, place.env);
    const found = await fillRedis(place, site, { file, contents }, options);
    const before = (await site.swap(clock())) ?? null;
    const { takenAt, files, keys: keyCount } = contents;
    const counts = { takenAt: iso(takenAt), files, keys: keyCount };
    return {
      home: home.root,
      halted: true,
      ...counts,
      hasSecrets: existsSync(home.secrets),
      before,
      ...found,
    };
  } finally {
    site.close();
  }
}

function requireRoom(folder: string, { bytes }: Contents): void {
  const { bavail, bsize } = statfsSync(folder);
  if (bavail * bsize < bytes)
    throw new Obstacle(
      `The home needs ${formatSize(bytes)}, and ${folder} has ${formatSize(bavail * bsize)} free.`,
    );
}

interface Source {
  file: string;
  contents: Contents;
}

async function fillRedis(place: Place, site: Site, source: Source, options: RestoreOptions) {
  const { stage } = site;
  const services = new Services();
  try {
    openDataFolder(stage);
    const target = await openTarget({ ...place, home: stage }, services);
    const saved = await vacate(place, site, target, options);
    try {
      await load(place, site, target, source, options.signal);
      await chainWaiting(target.redis, stage.audit, place.clock());
      return {
        audit: await verifyChain(target.redis, stage.audit),
        waiting: await listWaiting(target.redis),
      };
    } catch (error) {
      const isLost = target.redis.status !== 'ready';
      await clear(target.redis).catch(() => {});
      if (saved === undefined && !isLost) throw error;
      const why = isLost ? 'Redis went away; its disk may be full' : messageOf(error);
      const kept = saved === undefined ? '' : `\nWhat Redis held before is in the backup ${saved}.`;
      throw new Obstacle(`The restore failed: ${why}.${kept}`);
    }
  } finally {
    await services.stop();
  }
}

const clear = async (redis: Redis): Promise<number> => onKeys(redis, 'unlink', await keysLike(redis));

/** Keys cannot be moved aside as files can, so they go into a backup first. Gives its path. */
async function vacate(place: Place, site: Site, target: Target, options: RestoreOptions) {
  const { redis } = target;
  if (!(await refuseOccupied(target, place.home, options))) return undefined;
  const now = place.clock();
  const { file } = await backUp(place, redis, join(site.aside(now), backupNameAt(now)), options);
  await clear(redis);
  return file;
}

async function load(
  { home, clock }: Place,
  { stage }: Site,
  { redis, outside }: Target,
  { file, contents: { takenAt, host, home: from } }: Source,
  signal?: AbortSignal,
): Promise<void> {
  // First of all, for a worker that may connect meanwhile.
  await redis.hset(keys.halt, 'command', clock());
  await unpackKeys(file, redis, (key) => !LEFT_BEHIND.includes(key) && !isJobLock(key), signal);
  await redis.hdel(keys.meta, ...META_LEFT_BEHIND);
  await markFormat(redis);
  // The id is new, so the first home, should it come back, is refused by this Redis.
  const id = homeId(stage);
  if (outside !== undefined) await claimServer(redis, outside, { id, root: home.root });

  const now = clock();
  const detail = `restored from a backup of ${from} on ${host}, taken at ${iso(takenAt)}; what happened there after that is not in this log`;
  await redis.xadd(keys.audit, '*', 'e', storedEntry({ at: now, type: 'halt', by: 'restore', detail }));
  await loseUntilNextStart(redis);
  // A reminder that came due since the backup becomes news here, and is set aside with the rest.
  await ringReminders(redis, now);
  await setAsideUnsent(redis, await keysLike(redis, keys.outbox('*')), now);
  await holdUnendedRuns(redis, { takenAt, now });
}
