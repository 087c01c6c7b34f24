import { readHubHome } from '../../src/store/hub-home.ts';
import { runningHub } from '../../src/store/presence.ts';
import { type Service, Services } from '../../src/system/service.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { attach } from './attach.ts';
import { openFleet } from './fleet.ts';
import { publisherOf } from './likeness.ts';
import { alignWithHub } from './reload.ts';

/** The fleet, for a process that is not its hub. */
export const joinFleet = (
  setup: Setup,
  options?: { archives: boolean },
): Promise<Service & { fleet: Fleet; address: string; isCopy: boolean }> =>
  Services.start(async (services) => {
    const { redis, address, isCopy } = services.add(await attach(setup, options));
    await alignWithHub(setup, redis);
    // With the hub away, the workers elsewhere would go on with what it last said.
    if (
      setup.settings.redis !== undefined &&
      !isCopy &&
      (await readHubHome(redis)) &&
      !(await runningHub(redis))
    )
      await publisherOf(setup, redis)();
    return { fleet: services.add(openFleet(setup, redis, { isGuest: true })), address, isCopy };
  });
