import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { codeOf, messageOf } from '../system/errors.ts';
import { failure, type Parsed } from './problems.ts';

export const MAX_FILE_BYTES = 1024 * 1024;

/** Reads a file as editors save it. One that is not there reads as empty. */
export function readTextFile(path: string, file: string): Parsed<string> {
  try {
    const { size } = statSync(path);
    if (size > MAX_FILE_BYTES) return failure({ file, message: `is ${size} bytes; the limit is 1 MiB` });
    return decodeText(readFileSync(path), file);
  } catch (error) {
    return codeOf(error) === 'ENOENT'
      ? { ok: true, value: '' }
      : failure({ file, message: messageOf(error) });
  }
}

/** UTF-8 or UTF-16, with any line ending. Files that were joined have a byte order mark where each began. */
export function decodeText(bytes: Buffer, file: string): Parsed<string> {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding)
    .decode(bytes)
    .replace(/\r\n?/g, '\n')
    .replace(/^\ufeff+/gm, '');
  const refuse = (at: number, cause: string): Parsed<never> =>
    failure({ file, line: text.slice(0, at).split('\n').length, message: `${cause}; save it as UTF-8` });

  if (text.includes('\0'))
    return refuse(text.indexOf('\0'), 'holds a NUL, so it is not text, or is partly in another encoding');
  const isSound = encoding === 'utf-8' ? isUtf8(bytes) : !text.includes('\ufffd');
  return isSound
    ? { ok: true, value: text }
    : refuse(text.indexOf('\ufffd'), `is not ${encoding.toUpperCase()}`);
}

/** With no byte order mark, UTF-16 shows in the empty half of its first character. */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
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
