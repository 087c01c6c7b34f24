import { homeBell } from '../../src/config/home-watch.ts';
import type { StoreSettings } from '../../src/config/settings.ts';
import { hasStopFile, setHalt } from '../../src/governance/brakes.ts';
import { activityBell } from '../../src/store/activity.ts';
import type { Redis } from '../../src/store/connection.ts';
import { chore } from '../../src/system/chore.ts';
import type { Service } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Place } from '../operations/fleet.ts';

const LOOK_EVERY_MS = 500;

/** The processes of this home see its STOP file themselves. The hub keeps Redis told of it, for the workers elsewhere. */
export async function mirrorStopFile(
  { home, settings, clock, log }: Place & { settings: StoreSettings },
  redis: Redis,
): Promise<Service> {
  let existed: boolean | undefined;
  const look = async (): Promise<void> => {
    const exists = hasStopFile(home);
    // While it exists this is said again and again, since `unhalt` may have cleared it just before it came back.
    if (exists || existed !== false) await setHalt(redis, 'file', exists, clock());
    if (exists !== (existed ?? false))
      log.warn(exists ? 'The STOP file halts the fleet.' : 'The STOP file is gone.');
    existed = exists;
  };
  await look();
  // A kill switch must not hang on a hint, and only a Redis of the owner's has such workers.
  const bells = settings.redis === undefined ? [homeBell(home), activityBell(redis, clock)] : [];
  const onError = logFailure(log, 'watching for the STOP file');
  return chore({ everyMs: LOOK_EVERY_MS, bells, onError, patienceMs: 0 }, look);
}
