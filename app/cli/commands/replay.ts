import type { Command } from 'commander';
import { replayRun } from '../../rehearsal/replay.ts';
import { invocation } from '../invocation.ts';
import { replayText } from '../output/replay-text.ts';
import { colours, widthOf } from '../output/terminal.ts';
import { stopSignals } from '../signals.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('try a run again on its recorded results, with no side effect, and show where it departs')
    .argument('<run>', 'its id, or the start of it')
    .option('--model <name>', "in place of the agent's own")
    .option('--borrow', 'give a call with other arguments the recorded result of the same tool')
    .action((prefix: string, options: { model?: string; borrow?: boolean }) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const replay = await replayRun(fleet, prefix, { ...options, signal: stopSignals().stop });
        print(replay, () =>
          replayText(replay, { c: colours(process.stdout), width: widthOf(process.stdout) }),
        );
        process.exitCode = replay.trouble === null ? 0 : 3;
      });
    });
}
