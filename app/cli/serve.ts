import { once } from 'node:events';
import { formatDuration } from '../../src/config/duration.ts';
import { takesWrites } from '../../src/store/reserve.ts';
import type { Service } from '../../src/system/service.ts';
import { startTracing } from '../../src/telemetry/tracing.ts';
import type { Place, Setup } from '../operations/fleet.ts';
import { GRACE_MS } from '../runtime/lifecycle.ts';
import { takeNotifier } from '../service/notifier.ts';
import { startWatchdog, type Vitals } from '../service/watchdog.ts';
import { loadContained } from './owners-code.ts';
import { stopSignals } from './signals.ts';

interface Served {
  service: Service;
  announce(this: void): void;
  vitals(this: void): Vitals;
}

/** Runs a service until a signal stops it, or its supervisor gives up. It is announced only once that signal would be heard. */
export async function serve(
  place: Place,
  start: (setup: Setup, hurry: AbortSignal) => Promise<Served>,
): Promise<void> {
  const notifier = takeNotifier(process.env, place.log);
  const setup = await loadContained(place);
  const tracing = await startTracing(setup);
  const { stop, hurry } = stopSignals();
  // Until it is up there is nothing to drain, and the start may be waiting for a long time.
  let up = false;
  hurry.addEventListener('abort', () => up || process.exit(1));
  try {
    const { service, announce, vitals } = await start(setup, hurry);
    up = true;
    announce();
    const isOutOfRoom = (): boolean => setup.settings.redis === undefined && !takesWrites(place.home);
    const watchdog = notifier && startWatchdog(notifier, () => ({ ...vitals(), isOutOfRoom }), place.log);
    const gaveUp = service.ended ?? new Promise(() => {});
    if (!stop.aborted) await Promise.race([once(stop, 'abort'), gaveUp.finally(() => service.stop())]);
    place.log.info(`Stopping. Calls in flight get ${formatDuration(GRACE_MS)}; a second signal aborts them.`);
    await Promise.all([watchdog?.stop(), service.stop()]);
  } finally {
    await tracing.stop();
  }
}
