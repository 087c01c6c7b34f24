import { lstatSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import type { Home } from '../../../src/config/home.ts';
import { UsageError } from '../../../src/system/errors.ts';
import { backUp, refuseWrongRedis, SECRET_FILES } from '../../backup/backup.ts';
import { destinationOf, keepLatest } from '../../backup/destination.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { backupText } from '../output/backup-text.ts';
import { stopSignals } from '../signals.ts';
import { withStore } from '../with-store.ts';

interface Options {
  secrets: boolean;
  exclude?: string[];
  keep?: number;
  force?: boolean;
}

export function define(command: Command): void {
  command
    .description('write the whole home to one file, also while it runs')
    .argument('[to]', 'a file, or a folder in which it is named for the time', '.')
    .option('--no-secrets', `leave out ${SECRET_FILES.join(', ')}`)
    .option(
      '--exclude <path>',
      'leave out this file or folder of the home; may be repeated',
      (path, others?: string[]) => [...(others ?? []), path],
    )
    .option('--keep <n>', 'in a folder, then remove all but the latest n backups', wholeNumber(10_000))
    .option('--force', 'replace a backup of the same name')
    .action(async (to: string, options: Options) => {
      const { place, print } = invocation(command);
      const { secrets, exclude: typed = [], keep } = options;
      const file = destinationOf(to, place.clock(), options);
      const exclude = [...typed.map((path) => excluded(place.home, path)), ...(secrets ? [] : SECRET_FILES)];
      refuseWrongRedis(place);
      const backup = await withStore(
        place,
        ({ redis }) => backUp(place, redis, file, { exclude, signal: stopSignals().stop }),
        { archives: true },
      );
      const isWhole = backup.missing.length === 0;
      const removed = keep !== undefined && isWhole ? keepLatest(file, keep, place.clock()) : [];
      print({ ...backup, removed }, () => backupText(backup, removed));
      if (!isWhole) process.exitCode = 3;
    });
}

function excluded(home: Home, typed: string): string {
  const path = resolve(home.root, typed);
  const name = relative(home.root, path);
  if (/^(\.\.(\/|$)|$)/.test(name) || !lstatSync(path, { throwIfNoEntry: false }))
    throw new UsageError(
      `--exclude: the home has no ${typed}. Give a path within it, such as workspace/photos.`,
    );
  if (/^data(\/audit(\/.*)?)?$/.test(name))
    throw new UsageError(
      '--exclude: without data/audit, the audit log of the restored home would be broken.',
    );
  return name;
}
