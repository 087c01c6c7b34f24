/** The home's files, as the entries of a backup. */
import { constants, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Home } from '../../src/config/home.ts';
import { isWithin } from '../../src/connectors/files/paths.ts';
import { codeOf, messageOf } from '../../src/system/errors.ts';
import { beginsBackup } from './backup-file.ts';
import { FILES, isRestoresOwn } from './places.ts';
import type { Lengths } from './snapshot.ts';
import type { Entry } from './tar.ts';

const CHUNK_BYTES = 256 * 1024;

/** What belongs to one machine, or is made again. Redis's keys are taken in another way. */
const NOT_WANTED = /^data\/(redis|lock|compiled-tools|hub-mark|reserve|probe-\d+|home\.json)$/;

/** The harness reads these through a link, so it is the contents that matter. No agent can plant a link here. */
const FOLLOWED =
  /^(arnes\.yaml|\.env|workspace|scripts|(agents|tools|skills|personas|evals|data)(\/[^/]+)?)$/;

export interface Tally {
  /** Those that are in the backup, of the paths that were to be noted. */
  noted: string[];
  /** What should be in the backup and is not, or not whole, each with the reason. */
  missing: string[];
}

export interface Selection {
  home: Home;
  lengths: Lengths;
  /** Paths within the home. */
  exclude: readonly string[];
  note: readonly string[];
}

export function homeFiles({ home, lengths, exclude, note }: Selection) {
  const tally: Tally = { noted: [], missing: [] };
  const realRoot = realpathSync(home.root);

  const isWanted = (name: string): boolean => {
    const path = join(home.root, name);
    const isNewer = [home.runs, home.audit].includes(dirname(path)) && !lengths.has(path);
    return !(NOT_WANTED.test(name) || isRestoresOwn(name) || exclude.includes(name) || isNewer);
  };

  function statsOf(name: string): Stats {
    const path = join(home.root, name);
    const own = lstatSync(path);
    const led = own.isSymbolicLink() && FOLLOWED.test(name) && statSync(path, { throwIfNoEntry: false });
    return led && !isWithin(realRoot, realpathSync(path)) ? led : own;
  }

  async function* walk(name: string): AsyncGenerator<Entry> {
    const path = join(home.root, name);
    try {
      const stats = statsOf(name);
      const entry = { path: `${FILES}/${name}`, mode: stats.mode & 0o777, mtime: stats.mtime };
      const bare = { ...entry, target: '', size: 0, body: [] };
      if (stats.isSymbolicLink()) yield { ...bare, type: 'SymbolicLink', target: readlinkSync(path) };
      else if (stats.isFile()) yield* file(name, { ...bare, type: 'File' });
      else if (stats.isDirectory()) {
        yield { ...bare, type: 'Directory' };
        yield* within(name);
      }
    } catch (error) {
      // A file may go at any moment. One whose name is not UTF-8 only seems to have.
      const hasGone = codeOf(error) === 'ENOENT' && !name.includes('\ufffd');
      if (!hasGone)
        tally.missing.push(
          `${name}: ${codeOf(error) === 'ENOENT' ? 'its name is not UTF-8' : messageOf(error)}`,
        );
    }
  }

  async function* within(folder: string): AsyncGenerator<Entry> {
    const names = readdirSync(join(home.root, folder)).map((name) => join(folder, name));
    for (const name of names.toSorted().filter(isWanted)) yield* walk(name);
  }

  async function* file(name: string, entry: Entry): AsyncGenerator<Entry> {
    const path = join(home.root, name);
    // A run may have put a link or a pipe in its place by now.
    const flags = constants.O_NONBLOCK | (FOLLOWED.test(name) ? 0 : constants.O_NOFOLLOW);
    const handle = await open(path, flags);
    try {
      const wanted = Math.min((await handle.stat()).size, lengths.get(path) ?? Number.POSITIVE_INFINITY);
      const first = await chunkOf(handle, 0, wanted);
      if (beginsBackup(first)) return;
      const size = first.length < CHUNK_BYTES ? first.length : wanted;
      if (note.includes(name)) tally.noted.push(name);
      const shrank = () => tally.missing.push(`${name}: it shrank while it was read, and its end is zeros`);
      yield { ...entry, size, body: bodyOf(handle, first, size, shrank) };
    } finally {
      await handle.close();
    }
  }

  return { entries: within(''), tally };
}

async function chunkOf(handle: FileHandle, from: number, size: number): Promise<Buffer> {
  const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - from));
  const { bytesRead } = await handle.read(chunk, 0, chunk.length, from);
  return chunk.subarray(0, bytesRead);
}

/** The size has been written by now, so it is kept to, whatever becomes of the file. */
async function* bodyOf(handle: FileHandle, first: Buffer, size: number, shrank: () => void) {
  let at = 0;
  for (let chunk = first; chunk.length > 0; chunk = await chunkOf(handle, at, size)) {
    yield chunk;
    at += chunk.length;
  }
  if (at < size) shrank();
  for (; at < size; at += CHUNK_BYTES) yield Buffer.alloc(Math.min(CHUNK_BYTES, size - at));
}
