import type { Command } from 'commander';
import { pauseAgent } from '../../operations/brakes.ts';
import { invocation } from '../invocation.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description("skip an agent's due times and hold its queued tasks, until `resume`")
    .argument('<agent>')
    .action((name: string) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const agent = await pauseAgent(fleet, name);
        print(
          { agent, paused: true },
          () => `${agent} is paused. A run under way is not stopped, and your own runs go ahead.`,
        );
      });
    });
}
