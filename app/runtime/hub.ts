import { startInbox } from '../../queues/inbox.ts';
import { Scheduler } from '../../queues/scheduler.ts';
import { HOUR, SECOND } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { Archive } from '../../src/journal/archive.ts';
import { openDataFolder } from '../../src/store/data-folder.ts';
import { type Lock, tryLock } from '../../src/store/lock.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { repeat, type Service, Services } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { PATIENCE_MS } from './attach.ts';
import { takeCustody } from './custody.ts';
import { type Fleet, openFleet } from './fleet.ts';
import { reportOutages, stopWithin } from './lifecycle.ts';
import { watchAgents, watchSettings } from './reload.ts';
import { requireSecrets, type Setup } from './setup.ts';

export interface Hub extends Service {
  fleet: Fleet;
  /** A URL, or the path of the private Redis's socket. */
  address: string;
}

/** `hurry` cuts short the time that a stop gives to the calls in flight. */
export const startHub = (setup: Setup, hurry?: AbortSignal): Promise<Hub> =>
  Services.start(async (services) => {
    const { home, settings, roster, redact, clock, log } = setup;
    requireSecrets(setup);
    openDataFolder(home);
    const { redis, address } = services.add(await takeCustody(setup, await lockAsHub(home), 'hub'));
    services.add(reportOutages(redis, log));
    for (const warning of setup.warnings) log.warn(describeProblem(warning));

    const fleet = services.add(openFleet(setup, redis));
    const { admissions, history } = fleet;
    services.add(stopWithin(await fleet.work(), hurry));
    const scheduler = services.add(new Scheduler({ redis, roster, admissions, clock, log }));
    await scheduler.start();
    services.add(await watchAgents(setup, redis, () => scheduler.sync()));
    services.add(await watchSettings(setup, redis));
    services.add(startInbox({ redis, admissions, history, redact, log }));

    // An alarm that was set by a wrong clock never rings, so the schedules are also looked at on the monotonic one.
    services.add(repeat(10 * SECOND, () => scheduler.sync(), logFailure(log, 'checking the schedules')));
    const archive = new Archive(home.runs);
    services.add(
      repeat(HOUR, async () => archive.prune(clock(), settings.retention.runs), logFailure(log, 'pruning')),
    );
    return { fleet, address };
  });

async function lockAsHub(home: Home): Promise<Lock> {
  for (const waited = stopwatch(); ; await pause(10 + Math.random() * 40)) {
    const { lock, holder } = await tryLock(home, { kind: 'hub' });
    if (lock) return lock;
    const pid = holder.pid === undefined ? '' : ` (pid ${holder.pid})`;
    if (holder.kind === 'hub') throw new Obstacle(`A hub is already running on ${home.root}${pid}.`);
    if (holder.kind === 'silent' || waited() > PATIENCE_MS) {
      throw new Obstacle(`Another process${pid} holds ${home.root}, and does not answer.`);
    }
  }
}
