import type { Command } from 'commander';
import { cancelRun } from '../../operations/brakes.ts';
import { invocation } from '../invocation.ts';
import { colours, paragraphs, printable } from '../output/terminal.ts';
import { summaryLine } from '../output/trace-text.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('end a run, and abort its calls in flight')
    .argument('<run>', 'its id, or the start of it')
    .action((prefix: string) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const run = await cancelRun(fleet, prefix);
        print(run, () =>
          paragraphs([
            run.output ? [printable(run.output)] : [],
            [summaryLine(run, colours(process.stdout))],
          ]),
        );
        process.exitCode = run.outcome === 'cancelled' ? 0 : 1;
      });
    });
}
