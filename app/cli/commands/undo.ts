import { relative } from 'node:path';
import type { Command } from 'commander';
import { requireHome } from '../../../src/config/home.ts';
import { readStoreSettings } from '../../../src/config/store-settings.ts';
import { isWithin } from '../../../src/connectors/files/paths.ts';
import { localTime } from '../../../src/system/clock.ts';
import type { Place } from '../../operations/fleet.ts';
import { type FileChange, listChanges, undoChange } from '../../operations/undo.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { colours, printable, table } from '../output/terminal.ts';

export function define(command: Command): void {
  command
    .description("list the file tools' changes, newest first, or undo one")
    .argument('[id]', 'the change to undo')
    .option('--agent <name>', 'only those of this agent')
    .option('--limit <n>', 'how many to list', wholeNumber(1_000_000), 20)
    .action((id: string | undefined, { agent, limit }: { agent?: string; limit: number }) => {
      const { place, print } = invocation(command);
      requireHome(place.home);
      if (id === undefined) {
        const changes = listChanges(place.home, { agent, limit });
        print(changes, () => (changes.length > 0 ? changesTable(changes, place) : 'No changes are kept.'));
        return;
      }
      const { undone, change } = undoChange(place.home, { id, agent }, place.clock());
      print(
        { undone, change },
        () =>
          `Undid the ${undone.action} of ${printable(undone.path)}. To take that back: arnes undo ${change.id}`,
      );
    });
}

function changesTable(changes: FileChange[], { home, env }: Place): string {
  const c = colours(process.stdout);
  const { timezone } = readStoreSettings(home, env);
  const short = (path: string): string => (isWithin(path, home.root) ? relative(home.root, path) : path);
  const rows = changes.map(({ id, at, agent, action, path, movedFrom }) => [
    id,
    c.dim(localTime(Date.parse(at), timezone).slice(5, 16)),
    agent,
    action,
    movedFrom === null ? short(path) : `${short(movedFrom)} → ${short(path)}`,
  ]);
  return table(c, ['CHANGE', 'WHEN', 'AGENT', 'ACTION', 'FILE'], rows);
}
