import type { Command } from 'commander';
import { importHome } from '../../import/import.ts';
import { invocation } from '../invocation.ts';
import { importText } from '../output/import-text.ts';
import { colours } from '../output/terminal.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description('bring in the jobs of Hermes Agent or OpenClaw, as paused agents')
    .argument('<runtime>', 'hermes or openclaw')
    .argument('[dir]', 'its folder (default: ~/.hermes or ~/.openclaw), which is only read')
    .option('--dry-run', 'report, and write nothing')
    .action(async (product: string, folder: string | undefined, { dryRun }: { dryRun?: boolean }) => {
      const { place, print } = invocation(command);
      const report = await importHome(place, { product, folder, dryRun }, (use) =>
        withStore(place, ({ redis }) => use(redis)),
      );
      print(report, () => importText(report, colours(process.stdout)));
    });
}
