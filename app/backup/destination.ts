/** Where a backup goes, and which earlier ones make room for it. */
import { accessSync, constants, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { DAY } from '../../src/config/duration.ts';
import { expandTilde } from '../../src/config/home.ts';
import { UsageError } from '../../src/system/errors.ts';
import { isBackupFile } from './backup-file.ts';
import { BACKUP_NAME, backupNameAt } from './places.ts';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** No folder is made: one that is not there may be a disk that is not mounted. */
export function destinationOf(typed: string, now: number, given: { force?: boolean; keep?: number }): string {
  const path = resolve(expandTilde(typed));
  const isInFolder = isFolder(path) || typed.endsWith('/');
  const file = isInFolder ? join(path, backupNameAt(now)) : path;
  if (!isFolder(dirname(file))) throw new UsageError(`There is no folder ${dirname(file)}.`);
  if (given.keep !== undefined && !isInFolder)
    throw new UsageError(`--keep needs a folder, and there is none at ${path}.`);
  accessSync(dirname(file), constants.W_OK);
  if (!existsSync(file)) return file;
  if (!statSync(file).isFile() || !isBackupFile(file))
    throw new UsageError(`${file} exists, and is not a backup. Choose another name.`);
  if (!given.force)
    throw new UsageError(`${file} exists. Choose another name, or add --force to replace it.`);
  return file;
}

/** Of the backups beside `file` that Arnés has named, only the latest stay; `file` among them, whatever the clock said. Gives the others. */
export function keepLatest(file: string, keep: number, now: number): string[] {
  const others = readdirSync(dirname(file))
    .filter((name) => BACKUP_NAME.test(name) && name !== basename(file))
    .map((name) => join(dirname(file), name))
    .toSorted()
    .toReversed();
  const abandoned = others.filter((path) => path.endsWith('.part') && now - statSync(path).mtimeMs > DAY);
  const surplus = [...others.filter((path) => !path.endsWith('.part')).slice(keep - 1), ...abandoned];
  for (const path of surplus) rmSync(path, { force: true });
  return surplus;
}
