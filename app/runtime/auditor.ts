import { SECOND } from '../../src/config/duration.ts';
import { homeBell } from '../../src/config/home-watch.ts';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { ConfigurationWatch } from '../../src/governance/audit/configuration.ts';
import { activityBell } from '../../src/store/activity.ts';
import type { Redis } from '../../src/store/connection.ts';
import { chore } from '../../src/system/chore.ts';
import type { Service } from '../../src/system/service.ts';
import { within } from '../../src/system/timing.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Place } from '../operations/fleet.ts';

/** Keeps the audit log, for whoever holds the home's lock. The configuration is on record before this resolves. */
export async function startAuditor({ home, clock, log }: Place, redis: Redis): Promise<Service> {
  const watch = new ConfigurationWatch(home);
  const onError = logFailure(log, 'keeping the audit log');
  let latest = watch.look(redis, clock()).catch(onError);
  await latest;
  // The files take one writer at a time, so each round waits for the one before.
  const round = (): Promise<void> => {
    latest = latest
      .then(() => watch.look(redis, clock()))
      .catch(onError)
      .then(() => chainWaiting(redis, home.audit, clock()))
      .catch(onError);
    return latest;
  };
  const bells = [homeBell(home), activityBell(redis, clock)];
  const rounds = chore({ everyMs: 2 * SECOND, bells, onError, patienceMs: 0 }, round);
  return {
    async stop() {
      await rounds.stop();
      await within(redis.status === 'ready' ? 30 * SECOND : 0, round());
    },
  };
}
