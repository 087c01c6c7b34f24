import type { Command } from 'commander';
import { requireHome } from '../../../src/config/home.ts';
import { halt, orStopFile } from '../../operations/halt.ts';
import { invocation } from '../invocation.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description('the kill switch: abort the calls in flight, and start nothing until `unhalt`')
    .action(async () => {
      const { place, print } = invocation(command);
      requireHome(place.home);
      const halting = withStore(place, ({ redis }) => halt(redis, place.clock()));
      await orStopFile(place, halting);
      print({ halted: true }, () => 'The fleet is halted. `arnes unhalt` lets it go on.');
    });
}
