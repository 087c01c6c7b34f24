import type { Command } from 'commander';
import { unhalt } from '../../operations/halt.ts';
import { invocation } from '../invocation.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command.description('lift a halt, and remove the STOP file if there is one').action(async () => {
    const { place, print } = invocation(command);
    const { removedStopFile } = await withStore(place, ({ redis }) =>
      unhalt(redis, place.home, place.clock()),
    );
    print(
      { halted: false },
      () => `${removedStopFile ? 'Removed the STOP file. ' : ''}The fleet is not halted.`,
    );
  });
}
