import { hasStopFile, setHalt } from '../../src/governance/brakes.ts';
import type { Redis } from '../../src/store/connection.ts';
import { repeat, type Service } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Place } from './setup.ts';

const LOOK_EVERY_MS = 500;

/** Keeps Redis told whether the home has a STOP file, for the scripts that check for a halt and for workers elsewhere. */
export async function mirrorStopFile({ home, clock, log }: Place, redis: Redis): Promise<Service> {
  let mirrored: boolean | undefined;
  const look = async (): Promise<void> => {
    const exists = hasStopFile(home);
    if (exists === mirrored) return;
    await setHalt(redis, 'file', exists, clock());
    if (mirrored !== undefined)
      log.warn(exists ? 'The STOP file halts the fleet.' : 'The STOP file is gone.');
    mirrored = exists;
  };
  await look();
  return repeat(LOOK_EVERY_MS, look, logFailure(log, 'watching for the STOP file'), 0);
}
