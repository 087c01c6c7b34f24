/** Writes a home, running or not, to one file. */
import { existsSync, rmSync, statSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { readStoreSettings } from '../../src/config/store-settings.ts';
import type { Redis } from '../../src/store/connection.ts';
import { markOf } from '../../src/store/hub-home.ts';
import { refuseOlderHub } from '../../src/store/ownership.ts';
import { iso } from '../../src/system/clock.ts';
import { codeOf, Obstacle, UsageError } from '../../src/system/errors.ts';
import { syncFolder } from '../../src/system/files.ts';
import { unlessAborted, within } from '../../src/system/timing.ts';
import type { Place } from '../operations/fleet.ts';
import { textEntry, writeBackupFile } from './backup-file.ts';
import { homeFiles } from './home-files.ts';
import { KEYS } from './places.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import type { Entry } from './tar.ts';
import { inspectBackup } from './unpack.ts';

export const SECRET_FILES = ['.env', 'data/token', 'data/calendar-token.json'];

const PART_CHARS = 512 * 1024;

export interface BackupOptions {
  /** Paths within the home. */
  exclude?: readonly string[];
  signal?: AbortSignal;
}

export interface Backup {
  file: string;
  takenAt: string;
  bytes: number;
  /** In octal. Some file systems keep none, and give every file the same. */
  mode: string;
  files: number;
  keys: number;
  /** Those of the harness's files of secrets that it holds. */
  secrets: string[];
  missing: string[];
}

/** A command's program does not inherit `ARNES_REDIS_URL`. Without it, this would be the backup of a new and empty Redis. */
export function refuseWrongRedis({ home, env }: Place): void {
  const wasOutside = markOf(home) !== '' && !existsSync(join(home.data, 'redis'));
  if (wasOutside && readStoreSettings(home, env).redis === undefined)
    throw new UsageError(
      "This home's hub ran on an outside Redis, and nothing names it now. Set ARNES_REDIS_URL; for an agent's command, in its `env`.",
    );
}

/** The file gets its name only once it has been read back whole. */
export async function backUp(
  { home, clock }: Pick<Place, 'home' | 'clock'>,
  redis: Redis,
  file: string,
  { exclude = [], signal = new AbortController().signal }: BackupOptions = {},
): Promise<Backup> {
  await refuseOlderHub(redis);
  const [takenAt, draft] = [clock(), `${file}.part`];
  const snapshot = await takeSnapshot(redis, home);
  try {
    const { entries, tally } = homeFiles({
      home,
      lengths: snapshot.lengths,
      exclude: [...exclude, relative(home.root, draft)],
      note: SECRET_FILES,
    });
    async function* all(): AsyncGenerator<Entry> {
      yield* keyEntries(snapshot, takenAt);
      await snapshot.discard();
      yield* entries;
    }
    const label = { takenAt, host: hostname(), home: home.root };
    // It may be waiting for a Redis that has gone.
    await unlessAborted(writeBackupFile(draft, label, all(), signal), signal);
    const { files, keys } = await inspectBackup(draft, signal);
    await rename(draft, file);
    await syncFolder(dirname(file));
    const { size: bytes, mode } = statSync(file);
    const held = { files, keys, secrets: tally.noted, missing: tally.missing };
    return { file, takenAt: iso(takenAt), bytes, mode: (mode & 0o777).toString(8), ...held };
  } catch (error) {
    await within(2000, snapshot.discard());
    if (codeOf(error) === 'EEXIST')
      throw new Obstacle(
        `${draft} exists: another backup is being written, or one was killed. If so, remove it.`,
      );
    rmSync(draft, { force: true });
    if (signal.aborted) throw new Obstacle('The backup was interrupted, and no file was left.');
    if (codeOf(error) !== 'ENOSPC') throw error;
    throw new Obstacle(`${dirname(file)} has no room for the backup. No file was left there.`);
  }
}

/** A tar gives each entry's size before its bytes, so the pages go in parts that fit in memory. */
async function* keyEntries(snapshot: Snapshot, at: number): AsyncGenerator<Entry> {
  let [parts, lines] = [0, ''];
  const part = (): Entry => textEntry(`${KEYS}/${String(++parts).padStart(6, '0')}.jsonl`, lines, at);
  for await (const page of snapshot.pages()) {
    lines += `${JSON.stringify(page)}\n`;
    if (lines.length < PART_CHARS) continue;
    yield part();
    lines = '';
  }
  if (lines !== '') yield part();
}
