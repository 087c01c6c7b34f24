/** For the commands that start runs and wait for them. With no hub or worker about, now or later, they do the work. */
import { SECOND } from '../../src/config/duration.ts';
import { refuseOlderHub } from '../../src/store/ownership.ts';
import { members } from '../../src/store/presence.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { repeat, Services } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { startTracing } from '../../src/telemetry/tracing.ts';
import type { Fleet, Place } from '../operations/fleet.ts';
import { joinFleet } from '../runtime/join.ts';
import { reportOutages } from '../runtime/lifecycle.ts';
import { requireSecrets } from '../runtime/setup.ts';
import { loadContained } from './owners-code.ts';
import { ReliefWorker } from './relief-worker.ts';
import { stopSignals } from './signals.ts';

export interface Waiter {
  fleet: Fleet;
  /** Aborts when the process is asked to stop. */
  stop: AbortSignal;
  /** Its home is not the hub's, so it never works. */
  isCopy: boolean;
  /** From now on this process works whenever no other does. `ownRunId` is a run whose report the command prints itself. */
  standBy(this: void, ownRunId?: string): void;
  /** How many runs this process holds. Undefined unless it is a worker now. */
  busy(this: void): number | undefined;
}

export async function withWorker(
  place: Place,
  use: (waiter: Waiter) => Promise<void>,
  { mustWork = true } = {},
): Promise<void> {
  const setup = await loadContained(place);
  const services = new Services();
  try {
    services.add(await startTracing(setup));
    const { fleet, isCopy } = services.add(await joinFleet(setup, { archives: true }));
    await refuseOlderHub(fleet.redis);
    if (setup.settings.redis !== undefined) services.add(reportOutages(fleet.redis, place.log));
    if (mustWork && (await members(fleet.redis)).length === 0) {
      if (isCopy)
        throw new Obstacle("No hub or worker is running, and this home is a copy of the hub's. Start one.");
      requireSecrets(setup);
    }
    const { stop, hurry } = stopSignals();

    const worker = services.add(new ReliefWorker(fleet, hurry));
    const standBy = (ownRunId?: string): void => {
      if (isCopy) return;
      services.add(
        repeat(SECOND / 2, () => worker.review(ownRunId), logFailure(place.log, 'starting a worker')),
      );
    };

    await use({ fleet, stop, isCopy, standBy, busy: () => worker.busy?.() });
  } finally {
    await services.stop();
  }
}
