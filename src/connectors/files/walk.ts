/** Lists and searches folders. No link is followed, and what the agent may not read is passed over in silence. */
import { type Dirent, opendirSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Redact } from '../../security/redact.ts';
import { count, literally, shorten } from '../../system/text.ts';
import { Reading } from '../../tools/caller.ts';
import { toolError } from '../../tools/tool.ts';
import { inFolder, inspect, load } from './disk.ts';
import { areaOf, labelsOf, type Territory, unionOf } from './territory.ts';
import { decode, plain } from './text.ts';

const MOST_LISTED = 2000;
const MOST_SEARCHED = 20_000;
const MOST_MATCHES = 200;
const LINE_CHARS = 300;

export interface Walk {
  territory: Territory;
  /** A real path that the agent may read. */
  start: string;
  signal: AbortSignal;
}

interface Found {
  path: string;
  name: string;
  kind: 'file' | 'folder' | 'link' | 'special';
}

const kindOf = (entry: Pick<Dirent, 'isFile' | 'isDirectory' | 'isSymbolicLink'>): Found['kind'] =>
  entry.isFile() ? 'file' : entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'special';

const entriesIn = (folder: string, most: number): Dirent[] =>
  inFolder(folder, (held) => {
    const entries: Dirent[] = [];
    const open = opendirSync(held);
    try {
      for (let entry = open.readSync(); entry && entries.length < most; entry = open.readSync())
        entries.push(entry);
    } finally {
      open.closeSync();
    }
    return entries;
  });

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Nearest first, so that a limit cuts off the depths. */
async function collect({ territory, start, signal }: Walk, recursive: boolean, most: number) {
  const stats = inspect(start);
  if (!stats) throw toolError('not_found', 'There is no such file or folder.');
  const found: Found[] = stats.isDirectory()
    ? []
    : [{ path: start, name: basename(start), kind: kindOf(stats) }];
  const folders = stats.isDirectory() ? [start] : [];
  const covered = [start];
  let [left, closed] = [most + 1, 0];
  for (const folder of folders) {
    await setImmediate(undefined, { signal });
    const entries = attempt(() => entriesIn(folder, left));
    if (!entries) closed++;
    covered.push(folder);
    for (const entry of entries ?? []) {
      const path = join(folder, entry.name);
      if (--left === 0 || !areaOf(territory, path)) continue;
      found.push({ path, name: relative(start, path), kind: kindOf(entry) });
      if (!entry.isDirectory()) covered.push(path);
      else if (recursive) folders.push(path);
    }
    if (left === 0) break;
  }
  return {
    found: found.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    labels: unionOf(covered.map((path) => labelsOf(territory, path))),
    notes: [
      ...(left === 0 ? [`Stopped after ${count(most, 'name')}. Name a smaller folder.`] : []),
      ...(closed > 0 ? [`${count(closed, 'folder')} could not be opened.`] : []),
    ],
  };
}

const report = (lines: string[], ifNone: string, notes: string[]): string =>
  [...(lines.length > 0 ? lines : [ifNone]), ...notes.map((note) => `(${note})`)].join('\n');

export async function list(walk: Walk, recursive: boolean): Promise<Reading> {
  const { found, labels, notes } = await collect(walk, recursive, MOST_LISTED);
  const lines = found.map(({ path, name, kind }) => {
    if (kind === 'folder') return `${name}/`;
    return `${name} (${kind === 'file' ? count(attempt(() => inspect(path))?.size ?? 0, 'byte') : kind})`;
  });
  return new Reading(report(lines, 'The folder is empty.', notes), labels);
}

export async function search(walk: Walk, wanted: string, redact: Redact): Promise<Reading> {
  const { found, labels, notes } = await collect(walk, true, MOST_SEARCHED);
  const literal = new RegExp(literally(wanted.normalize()), 'iu');
  const matches: string[] = [];
  let skipped = 0;
  for (const { path, name } of found.filter(({ kind }) => kind === 'file')) {
    await setImmediate(undefined, { signal: walk.signal });
    const bytes = attempt(() => load(path))?.bytes;
    const text = bytes && decode(bytes);
    if (!text) skipped++;
    // Redacted first, or a secret could be guessed letter by letter, or shown with one end cut off.
    const lines = text ? redact(plain(text)).normalize().split('\n') : [];
    for (const [index, line] of lines.entries()) {
      const at = matches.length > MOST_MATCHES ? -1 : line.search(literal);
      if (at >= 0) matches.push(`${name}:${index + 1}: ${excerpt(line, at)}`);
    }
    if (matches.length > MOST_MATCHES) break;
  }
  if (matches.length > MOST_MATCHES) notes.push(`Stopped after ${MOST_MATCHES} matches.`);
  if (skipped > 0) notes.push(`Not searched: ${count(skipped, 'file')}, binary, over 8 MiB or unreadable.`);
  return new Reading(report(matches.slice(0, MOST_MATCHES), 'No matches.', notes), labels);
}

function excerpt(line: string, at: number): string {
  const from = line.length > LINE_CHARS ? Math.max(0, at - LINE_CHARS / 3) : 0;
  return `${from > 0 ? '…' : ''}${shorten(line.slice(from), LINE_CHARS).toWellFormed()}`;
}
