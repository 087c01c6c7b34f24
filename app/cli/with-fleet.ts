import { Services } from '../../src/system/service.ts';
import { startTracing } from '../../src/telemetry/tracing.ts';
import type { Fleet, Place } from '../operations/fleet.ts';
import { joinFleet } from '../runtime/join.ts';
import { loadContained } from './owners-code.ts';

/** For the commands that act on agents or runs, and do no work themselves. */
export async function withFleet(place: Place, use: (fleet: Fleet) => Promise<void>): Promise<void> {
  const setup = await loadContained(place);
  const services = new Services();
  try {
    services.add(await startTracing(setup));
    await use(services.add(await joinFleet(setup)).fleet);
  } finally {
    await services.stop();
  }
}
