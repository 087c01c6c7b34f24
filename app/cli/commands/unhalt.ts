import type { Command } from 'commander';
import { count } from '../../../src/system/text.ts';
import { countWaiting } from '../../backup/waiting.ts';
import { unhalt } from '../../operations/halt.ts';
import { invocation } from '../invocation.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command.description('lift a halt, and remove the STOP file if there is one').action(async () => {
    const { place, print } = invocation(command);
    const { removedStopFile, waiting } = await withStore(place, async ({ redis }) => ({
      ...(await unhalt(redis, place.home, place.clock())),
      waiting: await countWaiting(redis),
    }));
    print({ halted: false }, () => {
      const lifted = `${removedStopFile ? 'Removed the STOP file. ' : ''}The fleet is not halted.`;
      if (waiting === 0) return lifted;
      return `${lifted}\nStill waiting for your decision since the restore: ${count(waiting, 'item')}. See \`arnes restore --waiting\`.`;
    });
  });
}
