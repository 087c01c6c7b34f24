import type { Command } from 'commander';
import { withoutPassword } from '../../../src/store/connection.ts';
import { count } from '../../../src/system/text.ts';
import { startHub } from '../../runtime/hub.ts';
import { invocation } from '../invocation.ts';
import { serve } from '../serve.ts';

export function define(command: Command): void {
  command.description('run the hub in the foreground; SIGTERM drains it').action(() => {
    const { place, print } = invocation(command, 'info');
    return serve(place, async (setup, hurry) => {
      const hub = await startHub(setup, hurry);
      const redis = withoutPassword(hub.address);
      const agents = setup.roster.all();
      const scheduled = agents.filter(({ agent }) => agent?.schedule).length;
      const announce = (): void =>
        print({ ready: true, url: hub.url, redis }, () =>
          [
            `Arnés is running ${count(agents.length, 'agent')}, ${scheduled} on a schedule.`,
            `  home   ${place.home.root}`,
            `  redis  ${redis}`,
            `  open   ${hub.loginUrl}`,
          ].join('\n'),
        );
      return {
        service: hub,
        announce,
        vitals: () => ({ redis: hub.fleet.redis, children: hub.tree().children }),
      };
    });
  });
}
