import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf } from '../system/errors.ts';
import { failure, type Parsed } from './problems.ts';

export const MAX_FILE_BYTES = 1024 * 1024;

/** Reads a file as editors save it (UTF-8 or UTF-16, any line ending). One that is not there reads as empty. */
export function readTextFile(path: string, file: string): Parsed<string> {
  try {
    const { size } = statSync(path);
    if (size > MAX_FILE_BYTES) return failure({ file, message: `is ${size} bytes; the limit is 1 MiB` });
    const bytes = readFileSync(path);
    const text = new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
    return { ok: true, value: text.replace(/\r\n?/g, '\n') };
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT') return { ok: true, value: '' };
    const undecodable = code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    return failure({ file, message: undecodable ? 'is not UTF-8; save it as UTF-8' : messageOf(error) });
  }
}

function encodingOf([first, second]: Buffer): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Differs whenever the file does. Undefined if there is no such file. */
export function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
  } catch {
    // Reading it will fail too, and that reports the cause as this one file's problem.
    return 'unreadable';
  }
}
