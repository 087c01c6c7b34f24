/** The kill switch. It needs only Redis, so it works however broken the rest of the home is. */

import { rmSync } from 'node:fs';
import type { Home } from '../../src/config/home.ts';
import { hasStopFile, isHalted, setHalt } from '../../src/governance/brakes.ts';
import { withdrawOwnApprovals } from '../../src/journal/decisions.ts';
import { markOverdueRuns } from '../../src/journal/turns.ts';
import type { Redis } from '../../src/store/connection.ts';

export async function halt(redis: Redis, now: number): Promise<void> {
  await setHalt(redis, 'command', true, now);
  await withdrawOwnApprovals(redis, now);
}

/** Lifts a halt of either kind. */
export async function unhalt(redis: Redis, home: Home, now: number): Promise<{ removedStopFile: boolean }> {
  const removedStopFile = hasStopFile(home);
  if (removedStopFile || (await isHalted(redis))) await markOverdueRuns(redis, now);
  rmSync(home.stop, { force: true });
  await Promise.all([setHalt(redis, 'command', false, now), setHalt(redis, 'file', false, now)]);
  return { removedStopFile };
}
