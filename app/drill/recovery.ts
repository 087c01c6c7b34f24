import { MINUTE, SECOND } from '../../src/config/duration.ts';
import type { Rig } from './rig.ts';

const TICK_MS = 2 * SECOND;

/** How far the rig's clock must move before `hasRecovered` holds. Undefined if a minute is not enough. */
export async function timeRecovery(
  rig: Rig,
  hasRecovered: () => Promise<boolean>,
): Promise<number | undefined> {
  for (let elapsedMs = TICK_MS; elapsedMs <= MINUTE; elapsedMs += TICK_MS) {
    rig.advance(TICK_MS);
    if (await hasRecovered()) return elapsedMs;
  }
  return undefined;
}
