/** `data/reserve` only takes up room. When the disk fills all at once it is given up, so that Redis can still record the halt. */
import { randomBytes } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../config/home.ts';
import { MB } from '../config/size.ts';
import { codeOf } from '../system/errors.ts';
import { DiskFull } from './room.ts';

const MOST_BYTES = 4 * MB;
const PROBE_BYTES = 64 * 1024;

const reserveFile = (home: Home): string => join(home.data, 'reserve');

/** False if there is no room for it. Its bytes are random, since a disk that compresses would give zeros none. */
function fill(path: string, bytes: number): boolean {
  try {
    writeFileSync(path, randomBytes(bytes), { mode: 0o600 });
    return true;
  } catch (error) {
    rmSync(path, { force: true });
    // Another failure says nothing of room, and whoever has something to write will report it.
    return codeOf(error) !== 'ENOSPC' && codeOf(error) !== 'EDQUOT';
  }
}

export const hasReserve = (home: Home): boolean =>
  statSync(reserveFile(home), { throwIfNoEntry: false }) !== undefined;

/** False if there is no room for it. Only the holder of the lock may call this. */
export const makeReserve = (home: Home, floorBytes: number): boolean =>
  fill(reserveFile(home), Math.min(MOST_BYTES, Math.floor(floorBytes / 4)));

export const releaseReserve = (home: Home): void => rmSync(reserveFile(home), { force: true });

/** It tries, since a quota does not show in a disk's figures, and root may write where they show no room. */
export function takesWrites(home: Home): boolean {
  const probe = join(home.data, `probe-${process.pid}`);
  const fits = fill(probe, PROBE_BYTES);
  rmSync(probe, { force: true });
  return fits;
}

/** The same, but the reserve is given up if that is what it takes. */
export function makeRoom(home: Home): boolean {
  if (takesWrites(home)) return true;
  releaseReserve(home);
  return takesWrites(home);
}

export const noRoomForRedis = (home: Home): DiskFull =>
  new DiskFull(
    `The fleet is halted: the disk that holds ${home.data} is full, and Redis cannot run until it has room. ` +
      'Free some, but delete nothing under data/redis or data/audit.',
  );
