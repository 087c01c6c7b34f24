/** How much room is left on the disk that holds `data/`. */
import { statfsSync } from 'node:fs';
import type { Home } from '../config/home.ts';
import { MB } from '../config/size.ts';
import { ifExists, Obstacle } from '../system/errors.ts';

const USUAL_FLOOR = { share: 1 / 20, least: MB, most: 200 * MB };

/** A disk that can make no more files than this is full, whatever bytes it has. */
const FEW_FILES = 16;

export class DiskFull extends Obstacle {}

export interface Room {
  freeBytes: number;
  /** With less than this free, the fleet halts. */
  floorBytes: number;
  isLow: boolean;
}

/** `floor` is `retention.diskFloor`, if it is set. */
export function roomOf(home: Home, floor?: number): Room {
  const { bavail, bsize, blocks, files, ffree } =
    ifExists(() => statfsSync(home.data)) ?? statfsSync(home.root);
  const { share, least, most } = USUAL_FLOOR;
  const floorBytes = floor ?? Math.round(Math.min(most, Math.max(least, share * blocks * bsize)));
  const freeBytes = files > 0 && ffree < FEW_FILES ? 0 : bavail * bsize;
  // Some network and FUSE file systems report no size at all.
  return { freeBytes, floorBytes, isLow: blocks > 0 && freeBytes < floorBytes };
}
