import type { Command } from 'commander';
import { withoutPassword } from '../../../src/store/connection.ts';
import { refuseOlderHub } from '../../../src/store/ownership.ts';
import { runningHub } from '../../../src/store/presence.ts';
import { Services } from '../../../src/system/service.ts';
import { Supervisor } from '../../../supervisors/supervisor.ts';
import { joinFleet } from '../../runtime/join.ts';
import { checkRights, reportOutages, stopWithin } from '../../runtime/lifecycle.ts';
import { SERVICES } from '../../runtime/policies.ts';
import { requireSecrets } from '../../runtime/setup.ts';
import { Standby } from '../../runtime/standby.ts';
import { invocation } from '../invocation.ts';
import { serve } from '../serve.ts';

const ON_ITS_OWN =
  "No hub is running on this home's private Redis. To join a hub on another machine, set `redis` in arnes.yaml.";

export function define(command: Command): void {
  command.description('run one more worker on the same Redis').action(() => {
    const { place, print } = invocation(command, 'info');
    return serve(place, async (setup, hurry) => {
      requireSecrets(setup);
      const service = await Services.start(async (services) => {
        const { fleet, address } = services.add(await joinFleet(setup));
        await refuseOlderHub(fleet.redis);
        if (setup.settings.redis === undefined && !(await runningHub(fleet.redis)))
          place.log.warn(ON_ITS_OWN);
        await checkRights(setup, fleet.redis);
        services.add(reportOutages(fleet.redis, place.log));
        const start = async () =>
          setup.settings.redis === undefined
            ? stopWithin(await fleet.work(), hurry)
            : Standby.start(fleet, hurry);
        const supervisor = services.add(
          await Supervisor.start({ name: 'The worker', ...SERVICES, log: place.log }, [
            { name: 'worker', start },
          ]),
        );
        const vitals = () => ({ redis: fleet.redis, children: supervisor.below().children });
        return { redis: withoutPassword(address), vitals };
      });
      const { redis, vitals } = service;
      return {
        service,
        vitals,
        announce: () => print({ ready: true, redis }, () => `A worker is running on ${redis}.`),
      };
    });
  });
}
