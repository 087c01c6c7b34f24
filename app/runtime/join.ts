import { type Service, Services } from '../../src/system/service.ts';
import { attach } from './attach.ts';
import { type Fleet, openFleet } from './fleet.ts';
import { alignWithHub } from './reload.ts';
import type { Setup } from './setup.ts';

/** The fleet, for a process that is not its hub. */
export const joinFleet = (
  setup: Setup,
  options?: { archives: boolean },
): Promise<Service & { fleet: Fleet; address: string }> =>
  Services.start(async (services) => {
    const { redis, address } = services.add(await attach(setup, options));
    await alignWithHub(setup, redis);
    return { fleet: services.add(openFleet(setup, redis)), address };
  });
