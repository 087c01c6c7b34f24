/** Reads a backup: only to check it, or into a folder and a Redis. */
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Redis } from '../../src/store/connection.ts';
import { syncFolder } from '../../src/system/files.ts';
import { parseJson } from '../../src/system/text.ts';
import { type Label, readBackupFile } from './backup-file.ts';
import { loadPages, type Page, pageSchema } from './key-pages.ts';
import { FILES, isRestoresOwn, KEYS } from './places.ts';
import { BadTar, type Entry, whole } from './tar.ts';

const MAX_PART_BYTES = 256 * 1024 * 1024;

export interface Contents extends Label {
  files: number;
  /** Of the files, unpacked. */
  bytes: number;
  keys: number;
}

interface Takers {
  pages?(pages: Page[]): Promise<void>;
  /** `name` is within the home, in a folder that came before it. */
  file?(name: string, entry: Entry): Promise<void>;
}

async function read(path: string, takers: Takers, signal?: AbortSignal): Promise<Contents> {
  const counts = { files: 0, bytes: 0, keys: 0 };
  const folders = new Set([FILES]);
  let lastKey = '';
  const label = await readBackupFile(path, async (entry) => {
    signal?.throwIfAborted();
    if (dirname(entry.path) === KEYS) {
      const pages = await pagesIn(entry);
      for (const { key } of pages) [counts.keys, lastKey] = [counts.keys + Number(key !== lastKey), key];
      return takers.pages?.(pages);
    }
    const name = entry.path.slice(FILES.length + 1);
    // So nothing is ever written through a link, or above the home.
    if (!folders.has(dirname(entry.path)) || /(^|\/)\.{0,2}$/.test(entry.path) || isRestoresOwn(name))
      throw new BadTar(`${JSON.stringify(entry.path)} has no place in a home`);
    if (entry.type === 'Directory') folders.add(entry.path);
    counts.files += Number(entry.type === 'File');
    counts.bytes += entry.size;
    await takers.file?.(name, entry);
    for await (const _ of entry.body) signal?.throwIfAborted();
  });
  return { ...label, ...counts };
}

async function pagesIn({ path, size, body }: Entry): Promise<Page[]> {
  const lines = size > MAX_PART_BYTES ? [''] : (await whole(body)).toString().trimEnd().split('\n');
  const pages = pageSchema.array().safeParse(lines.map(parseJson)).data;
  if (!pages) throw new BadTar(`its ${path} cannot be read`);
  return pages;
}

/** Reads all of it, and changes nothing. @throws Obstacle unless it is whole, and this version can restore it. */
export const inspectBackup = (path: string, signal?: AbortSignal): Promise<Contents> =>
  read(path, {}, signal);

/** Resolves once they are on disk. The folder must be empty. */
export async function unpackFiles(path: string, root: string, signal?: AbortSignal): Promise<void> {
  const folders = [root];
  const file = async (name: string, entry: Entry): Promise<void> => {
    const place = join(root, name);
    if (entry.type === 'File') return writeEntry(place, entry);
    if (entry.type === 'SymbolicLink') return symlinkSync(entry.target, place);
    mkdirSync(place);
    chmodSync(place, (entry.mode & 0o777) | 0o700);
    folders.push(place);
  };
  await read(path, { file }, signal);
  for (const folder of folders) await syncFolder(folder);
}

async function writeEntry(path: string, { body, mode, mtime }: Entry): Promise<void> {
  const file = await open(path, 'wx', 0o600);
  try {
    for await (const chunk of body) await file.writeFile(chunk);
    await file.chmod(mode & 0o777);
    await file.utimes(mtime, mtime);
    await file.sync();
  } finally {
    await file.close();
  }
}

export async function unpackKeys(
  path: string,
  redis: Redis,
  isWanted: (key: string) => boolean,
  signal?: AbortSignal,
): Promise<void> {
  const pages = (all: Page[]): Promise<void> =>
    loadPages(
      redis,
      all.filter(({ key }) => isWanted(key)),
    );
  await read(path, { pages }, signal);
}
