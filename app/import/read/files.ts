/** Reads the source's files, however they were saved. Nothing here writes. */
import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { expandTilde } from '../../../src/config/home.ts';
import { decode, plain } from '../../../src/connectors/files/text.ts';
import { codeOf, messageOf } from '../../../src/system/errors.ts';
import type { Loose } from './loose.ts';

export const MOST_FILE_MIB = 32;

/** Undefined for whatever cannot be looked at, be it missing, closed to this user or no path at all. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

export const isWithin = (folder: string, path: string): boolean =>
  !/^\.\.(\/|$)/.test(relative(folder, path));

/** With LF for line endings. Undefined for a binary file. */
export function textOf(bytes: Buffer): string | undefined {
  // UTF-16 that lacks its mark shows by the zero beside its first character.
  const mark = bytes[0] === 0 ? [0xfe, 0xff] : bytes[1] === 0 ? [0xff, 0xfe] : [];
  const text = decode(mark.length > 0 ? Buffer.concat([Buffer.from(mark), bytes]) : bytes);
  return text && plain(text);
}

/** Reads within one source. A file that cannot be read is noted, and costs no other. */
export class Files {
  readonly root: string;
  readonly leftOut: string[] = [];
  /** The files of jobs of which nothing could be made. */
  readonly illegible: string[] = [];
  readonly #usualName: string;

  /** `usualName` is the name that such a folder has in a user's home, such as `.hermes`. */
  constructor(root: string, usualName: string) {
    this.root = root;
    this.#usualName = usualName;
  }

  /** A source that was copied from another machine names the folder that it had there. This is the same file here. */
  moved(path: string): string | undefined {
    const [, inside] = `/${path}/`.split(`/${this.#usualName}/`);
    const here = inside === undefined ? undefined : resolve(join(this.root, inside));
    return here && isWithin(this.root, here) && statOf(here) ? here : undefined;
  }

  resolve(path: string, from = this.root): string {
    return this.moved(path) ?? resolve(from, expandTilde(path));
  }

  /** A path as the report shows it. */
  show(path: string): string {
    return isWithin(this.root, path) ? relative(this.root, path) : path;
  }

  note(path: string, what: string): undefined {
    const line = `${this.show(path)} ${what}`;
    if (!this.leftOut.includes(line)) this.leftOut.push(line);
  }

  noteUnread(path: string, settings: Loose): void {
    const unread = settings.unread();
    if (unread.length > 0) this.note(path, `has settings that are not carried over: ${unread.join(', ')}`);
  }

  /** Undefined if there is no such file. */
  bytes(path: string): Buffer | undefined {
    return this.#attempt(path, () => {
      const stats = statSync(path);
      if (!stats.isFile()) return this.note(path, 'is not a plain file');
      if (stats.size > MOST_FILE_MIB * 1024 * 1024) return this.note(path, `is over ${MOST_FILE_MIB} MiB`);
      return readFileSync(path);
    });
  }

  text(path: string): string | undefined {
    const bytes = this.bytes(path);
    return bytes && (textOf(bytes) ?? this.note(path, 'is not text'));
  }

  /** Sorted. */
  names(folder: string): string[] {
    return this.#attempt(folder, () => readdirSync(folder).toSorted()) ?? [];
  }

  #attempt<Value>(path: string, read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
      return this.note(path, `cannot be read: ${codeOf(error) ?? messageOf(error)}`);
    }
  }
}
