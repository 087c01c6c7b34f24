/** The kill switch. It needs only Redis, so it works however broken the rest of the home is. */

import { rmSync, writeFileSync } from 'node:fs';
import { SECOND } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { hasStopFile, isHalted, setHalt } from '../../src/governance/brakes.ts';
import { withdrawOwnApprovals } from '../../src/journal/decisions.ts';
import { markOverdueRuns } from '../../src/journal/turns.ts';
import type { Redis } from '../../src/store/connection.ts';
import { messageOf } from '../../src/system/errors.ts';
import { within } from '../../src/system/timing.ts';
import type { Place } from './fleet.ts';

const PATIENCE_MS = 3 * SECOND;

/** `by` is where the owner is, for the audit log. */
export async function halt(redis: Redis, now: number, by?: string): Promise<void> {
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
  log.warn(`Wrote ${home.stop}, which halts the processes of this home. ${trouble}`);
}

/** Lifts a halt of either kind. */
export async function unhalt(
  redis: Redis,
  home: Home,
  now: number,
  by?: string,
): Promise<{ removedStopFile: boolean }> {
  const removedStopFile = hasStopFile(home);
  if (removedStopFile || (await isHalted(redis))) await markOverdueRuns(redis, now);
  rmSync(home.stop, { force: true });
  await Promise.all([setHalt(redis, 'command', false, now, by), setHalt(redis, 'file', false, now)]);
  return { removedStopFile };
}
