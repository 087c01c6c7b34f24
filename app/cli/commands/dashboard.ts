import type { Command } from 'commander';
import { readEndpoint } from '../../../src/store/endpoint.ts';
import { runningHub } from '../../../src/store/presence.ts';
import { readToken, tokenFile } from '../../../src/store/token.ts';
import { Obstacle } from '../../../src/system/errors.ts';
import { Passes } from '../../http/passes.ts';
import { invocation } from '../invocation.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description("print a link that logs a browser in to the hub's dashboard, for an hour")
    .action(() => {
      const { place, print } = invocation(command);
      return withStore(place, async ({ redis }) => {
        const url = (await runningHub(redis)) && (await readEndpoint(redis))?.url;
        if (!url) throw new Obstacle('No hub is serving the dashboard. `arnes start` starts one.');
        const token = readToken(place.home);
        if (!token)
          throw new Obstacle(`${tokenFile(place.home)} holds no token. Run this in the hub's own home.`);
        const loginUrl = new Passes(token, place.clock).linkTo(url);
        print({ url, loginUrl }, () => loginUrl);
      });
    });
}
