/** What `run` and `trigger` share: start one run, show its progress, and exit by its outcome. */

import type { Deliver } from '../../queues/outbox.ts';
import { MAX_TIMER_MS, SECOND } from '../../src/config/duration.ts';
import type { Outcome } from '../../src/config/words.ts';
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
import { requireSecrets, type Setup } from '../runtime/setup.ts';
import type { Invocation } from './invocation.ts';
import { Progress } from './output/progress.ts';
import { printable } from './output/terminal.ts';
import { loadContained } from './owners-code.ts';
import { stopSignals } from './signals.ts';

const EXIT_CODES: Partial<Record<Outcome, number>> = { done: 0, partial: 3 };

export async function awaitRun(
  { place, json, print }: Invocation,
  begin: (fleet: Fleet) => Promise<string>,
): Promise<void> {
  const setup = await loadContained(place);
  const services = new Services();
  try {
    const { fleet } = services.add(await joinFleet(setup, { archives: true }));
    if (setup.settings.redis !== undefined) services.add(reportOutages(fleet.redis, place.log));
    const nobodyWorks = async (): Promise<boolean> => (await members(fleet.redis)).length === 0;
    if (await nobodyWorks()) requireSecrets(setup);
    const { stop, hurry } = stopSignals();
    const runId = await begin(fleet);

    // With no hub or worker about, now or later, this process does the work. It may then be in the middle of
    // another run's write when its own ends, so it gives that all the time it takes.
    const worker = services.add(new Services());
    let busy: (() => number) | undefined;
    const startWorker = async (): Promise<Service> => {
      const started = await fleet.work();
      busy = () => started.busy();
      return stopWithin(started, hurry, MAX_TIMER_MS);
    };
    const workIfNeeded = async (): Promise<void> => {
      if (busy || setup.unset.length > 0 || !(await nobodyWorks())) return;
      const children = [
        ...messageServices(fleet, destinationsBeside(runId, setup)),
        { name: 'worker', start: startWorker },
      ];
      worker.add(await Supervisor.start({ name: 'This command', ...SERVICES, log: place.log }, children));
    };
    services.add(repeat(SECOND / 2, workIfNeeded, logFailure(place.log, 'starting a worker')));

    const progress = json ? undefined : new Progress(process.stderr, runId);
    const run = await fleet.history
      .follow(runId, stop, (journal) => progress?.update(journal))
      .finally(() => progress?.clear());
    print(run, () => printable(run.output ?? ''));
    progress?.close(run, busy !== undefined);
    const others = (busy?.() ?? 0) - (run.outcome ? 1 : 0);
    if (others > 0) place.log.warn('Letting the calls in flight finish. Ctrl-C again aborts them.');
    process.exitCode = (run.outcome && EXIT_CODES[run.outcome]) ?? 1;
  } finally {
    await services.stop();
  }
}

/** A command's log is quiet, but must show the reports of the other runs that it takes up. Its own run's is its output. */
function destinationsBeside(runId: string, setup: Setup): Record<string, Deliver> {
  const show = toLog({ log: setup.log.child({}, { level: setup.env.ARNES_LOG_LEVEL || 'info' }) });
  const log: Deliver = async (message, signal) =>
    message.kind === 'report' && message.runId === runId ? undefined : show(message, signal);
  return { ...destinationsOf(setup), log };
}
