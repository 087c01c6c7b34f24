import type { Command } from 'commander';
import { resumeAgent } from '../../operations/brakes.ts';
import { invocation } from '../invocation.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('let a paused agent go on, and close its breaker')
    .argument('<agent>')
    .action((name: string) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const agent = await resumeAgent(fleet, name);
        print({ agent, paused: false }, () => `${agent} goes on.`);
      });
    });
}
