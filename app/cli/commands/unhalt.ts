import type { Command } from 'commander';
import { tally } from '../../../src/system/text.ts';
import { listWaiting } from '../../backup/waiting.ts';
import { unhalt } from '../../operations/halt.ts';
import { invocation } from '../invocation.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command.description('lift a halt, and remove the STOP file if there is one').action(async () => {
    const { place, print } = invocation(command);
    const { removedStopFile, waiting } = await withStore(place, async ({ redis }) => ({
      ...(await unhalt(redis, place.home, place.clock())),
      waiting: await listWaiting(redis),
    }));
    print({ halted: false }, () => {
      const lifted = `${removedStopFile ? 'Removed the STOP file. ' : ''}The fleet is not halted.`;
      if (waiting.length === 0) return lifted;
      const kinds = tally(waiting.map(({ kind }) => kind));
      return `${lifted}\nStill waiting for your decision since the restore: ${kinds}. See \`arnes restore --waiting\`.`;
    });
  });
}
