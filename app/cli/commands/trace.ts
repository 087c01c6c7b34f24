import type { Command } from 'commander';
import { traceRun } from '../../operations/trace.ts';
import { invocation } from '../invocation.ts';
import { colours, widthOf } from '../output/terminal.ts';
import { traceText } from '../output/trace-text.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description('show what a run did, and why')
    .argument('<run>', 'its id, or the start of it')
    .option('--full', 'show arguments and results whole')
    .action((prefix: string, { full }: { full?: boolean }) => {
      const { place, print } = invocation(command);
      return withStore(place, async ({ history, timezone }) => {
        const trace = await traceRun(history, prefix);
        print(trace, () =>
          traceText(trace, timezone, { c: colours(process.stdout), width: widthOf(process.stdout), full }),
        );
      });
    });
}
