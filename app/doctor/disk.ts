import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from '../../src/config/home.ts';
import { formatSize } from '../../src/config/size.ts';
import { roomOf } from '../../src/store/room.ts';
import type { Place } from '../operations/fleet.ts';
import { ok, type Probe, problem, type Verdict, warning } from './finding.ts';

/** The warning comes at this many times the floor. */
const MARGIN = 3;

export const MAKE_ROOM =
  'Make room on that disk, but delete nothing under data/. A shorter `retention.runs` keeps less.';

export const diskProbes = ({ home }: Place, floor?: number): Probe[] => [
  {
    area: 'disk',
    subject: 'room',
    remedy: 'See that the disk is mounted.',
    ask: () => [ofRoom(home, floor)],
  },
  {
    area: 'disk',
    subject: 'rights',
    remedy: 'Give it back to this user with chown -R. If the disk has turned read-only, `dmesg` says why.',
    ask: () => ofRights(home),
  },
];

function ofRoom(home: Home, floor?: number): Verdict {
  const { freeBytes, floorBytes, isLow } = roomOf(home, floor);
  const message = `${formatSize(freeBytes)} is free, and the fleet halts under ${formatSize(floorBytes)}.`;
  if (isLow) return problem(message, MAKE_ROOM);
  return roomOf(home, MARGIN * floorBytes).isLow ? warning(message, MAKE_ROOM) : ok(message);
}

function ofRights(home: Home): Verdict[] {
  const written = [home.data, join(home.data, 'redis'), home.runs, home.audit, home.workspace].filter(
    existsSync,
  );
  for (const folder of existsSync(home.data) ? written : [home.root]) accessSync(folder, constants.W_OK);
  const isOpen = (path: string, bits: number): boolean =>
    ((statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & bits) !== 0;
  return isOpen(home.root, 0o001) && isOpen(home.secrets, 0o004)
    ? [warning('Any user of this machine may read .env.', `Run \`chmod 600\` on ${home.secrets}`)]
    : [];
}
