/** The kill switch. It needs only Redis, so it works however broken the rest of the home is. */

import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { SECOND } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { isHalted, setHalt } from '../../src/governance/brakes.ts';
import { diskHalt } from '../../src/governance/disk-halt.ts';
import { withdrawOwnApprovals } from '../../src/journal/decisions.ts';
import { markOverdueRuns } from '../../src/journal/turns.ts';
import type { Redis } from '../../src/store/connection.ts';
import { DiskFull } from '../../src/store/room.ts';
import { messageOf, Obstacle } from '../../src/system/errors.ts';
import { within } from '../../src/system/timing.ts';
import type { Place } from './fleet.ts';

const PATIENCE_MS = 3 * SECOND;

/** How many halts this process has sent on each connection. */
const sent = new WeakMap<Redis, number>();

/** `by` is where the owner is, for the audit log. */
export async function halt(redis: Redis, now: number, by?: string): Promise<void> {
  sent.set(redis, (sent.get(redis) ?? 0) + 1);
  await setHalt(redis, 'command', true, now, by);
  await withdrawOwnApprovals(redis, now);
}

/** If Redis does not take a halt soon, the STOP file does it. */
export async function orStopFile({ home, log }: Place, halting: Promise<void>): Promise<void> {
  const trouble = (await within(PATIENCE_MS, halting))
    ? await halting.then(() => undefined, messageOf)
    : 'Redis was slow to answer';
  if (!trouble) return;
  writeFileSync(home.stop, '', { flag: 'a' });
  utimesSync(home.stop, new Date(), new Date());
  log.warn(`Wrote ${home.stop}, which halts the processes of this home. ${trouble}`);
}

/** Lifts the owner's halt, of either kind. While Redis keeps it waiting, the owner may halt again, and that later word stands. */
export async function unhalt(
  redis: Redis,
  home: Home,
  now: number,
  by?: string,
): Promise<{ removedStopFile: boolean }> {
  const writtenAt = (): number | undefined => statSync(home.stop, { throwIfNoEntry: false })?.mtimeMs;
  const [stopFile, halts] = [writtenAt(), sent.get(redis)];
  const removedStopFile = stopFile !== undefined;
  if (removedStopFile || (await isHalted(redis))) await markOverdueRuns(redis, now);
  if (sent.get(redis) !== halts || (writtenAt() ?? stopFile) !== stopFile)
    throw new Obstacle('The fleet was halted again meanwhile, and it stays halted.');
  rmSync(home.stop, { force: true });
  await Promise.all([setHalt(redis, 'command', false, now, by), setHalt(redis, 'file', false, now)]);
  const disk = await diskHalt(redis);
  if (disk) throw new DiskFull(`No halt of yours is left, but the fleet stays halted: ${disk.detail}.`);
  return { removedStopFile };
}
