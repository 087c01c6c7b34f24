/** For the commands that start runs and wait for them. With no hub or worker about, now or later, they do the work. */
import type { Deliver } from '../../queues/outbox.ts';
import { MAX_TIMER_MS, SECOND } from '../../src/config/duration.ts';
import { members } from '../../src/store/presence.ts';
import { repeat, type Service, Services } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { Supervisor } from '../../supervisors/supervisor.ts';
import { destinationsOf, toLog } from '../runtime/destinations.ts';
import type { Fleet } from '../runtime/fleet.ts';
import { joinFleet } from '../runtime/join.ts';
import { reportOutages, stopWithin } from '../runtime/lifecycle.ts';
import { messageServices } from '../runtime/messages.ts';
import { SERVICES } from '../runtime/policies.ts';
import { type Place, requireSecrets, type Setup } from '../runtime/setup.ts';
import { loadContained } from './owners-code.ts';
import { stopSignals } from './signals.ts';

export interface Waiter {
  fleet: Fleet;
  /** Aborts when the process is asked to stop. */
  stop: AbortSignal;
  /** From now on this process works whenever no other does. `ownRunId` is a run whose report the command prints itself. */
  standBy(this: void, ownRunId?: string): void;
  /** How many runs this process holds. Undefined unless it has become a worker. */
  busy(this: void): number | undefined;
}

export async function withWorker(place: Place, use: (waiter: Waiter) => Promise<void>): Promise<void> {
  const setup = await loadContained(place);
  const services = new Services();
  try {
    const { fleet } = services.add(await joinFleet(setup, { archives: true }));
    if (setup.settings.redis !== undefined) services.add(reportOutages(fleet.redis, place.log));
    const nobodyWorks = async (): Promise<boolean> => (await members(fleet.redis)).length === 0;
    if (await nobodyWorks()) requireSecrets(setup);
    const { stop, hurry } = stopSignals();

    // It may be in the middle of another run's write when its own ends, so it gives that all the time it takes.
    const worker = services.add(new Services());
    let busy: (() => number) | undefined;
    const startWorker = async (): Promise<Service> => {
      const started = await fleet.work();
      busy = () => started.busy();
      return stopWithin(started, hurry, MAX_TIMER_MS);
    };
    const workIfNeeded = async (ownRunId?: string): Promise<void> => {
      if (busy || setup.unset.length > 0 || !(await nobodyWorks())) return;
      const children = [
        ...messageServices(fleet, destinationsBeside(ownRunId, setup)),
        { name: 'worker', start: startWorker },
      ];
      worker.add(await Supervisor.start({ name: 'This command', ...SERVICES, log: place.log }, children));
    };
    const standBy = (ownRunId?: string): void =>
      void services.add(
        repeat(SECOND / 2, () => workIfNeeded(ownRunId), logFailure(place.log, 'starting a worker')),
      );

    await use({ fleet, stop, standBy, busy: () => busy?.() });
  } finally {
    await services.stop();
  }
}

/** A command's log is quiet, but must show the reports of the other runs that it takes up. */
function destinationsBeside(ownRunId: string | undefined, setup: Setup): Record<string, Deliver> {
  const show = toLog({ log: setup.log.child({}, { level: setup.env.ARNES_LOG_LEVEL || 'info' }) });
  const log: Deliver = async (message, signal) =>
    message.kind === 'report' && message.runId === ownRunId ? undefined : show(message, signal);
  return { ...destinationsOf(setup), log };
}
