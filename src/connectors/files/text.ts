/** Text as people save it. What is decoded here encodes back to the same bytes. */
import { isUtf8 } from 'node:buffer';
import { type Redact } from '../../security/redact.ts';
import { mended, toWindows1252 } from '../../system/windows-1252.ts';
import { toolError } from '../../tools/tool.ts';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'windows-1252';

export interface Text {
  /** With its own line endings, and with its byte order mark if it has one. */
  raw: string;
  encoding: Encoding;
}

/** Undefined for a binary file. */
export function decode(bytes: Buffer): Text | undefined {
  const mark = bytes.toString('hex', 0, 2);
  if ((mark === 'fffe' || mark === 'feff') && bytes.length % 2 === 0) {
    const raw = (mark === 'fffe' ? bytes : Buffer.from(bytes).swap16()).toString('utf16le');
    return raw.includes('\0') ? undefined : { raw, encoding: mark === 'fffe' ? 'utf-16le' : 'utf-16be' };
  }
  if (bytes.includes(0)) return undefined;
  if (isUtf8(bytes)) return { raw: bytes.toString(), encoding: 'utf-8' };
  // Any bytes are valid Windows-1252, so only control characters give a binary file away.
  if (bytes.some((byte) => byte < 8 || (byte > 13 && byte < 26))) return undefined;
  return { raw: mended(bytes.toString('latin1')), encoding: 'windows-1252' };
}

export function encode({ raw, encoding }: Text): Buffer {
  if (encoding === 'utf-8') return Buffer.from(raw);
  if (encoding === 'utf-16le') return Buffer.from(raw, 'utf16le');
  if (encoding === 'utf-16be') return Buffer.from(raw, 'utf16le').swap16();
  return toWindows1252(raw, (one) => {
    throw toolError('invalid', `The file is in Windows-1252, which has no "${one}". Use another character.`);
  });
}

/** For a file that leaves as its bytes, which cannot be redacted. */
export const holdsSecret = (bytes: Buffer, redact: Redact): boolean =>
  [...new Set([bytes.toString(), decode(bytes)?.raw ?? ''])].some((text) => redact(text) !== text);

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** What the model is shown. */
export const plain = ({ raw }: Text): string => withLf(raw.replace(/^\ufeff/, ''));

/** With the ending of the file's first line. */
const inStyleOf = ({ raw }: Text, added: string): string =>
  raw.includes('\n')
    ? withLf(added).replaceAll('\n', raw[raw.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n')
    : added;

export const appended = (text: Text, added: string): Text => ({
  ...text,
  raw: text.raw + inStyleOf(text, added),
});

/** Line endings do not count in the match, and those outside it stay as they are. */
export function replaced(text: Text, old: string, fresh: string): Text {
  const [whole, wanted] = [withLf(text.raw), withLf(old)];
  const at = whole.indexOf(wanted);
  if (at < 0)
    throw toolError('invalid', '`old` is not in the file. Read the file, and copy the passage exactly.');
  if (whole.includes(wanted, at + 1))
    throw toolError('invalid', '`old` is in the file more than once. Include more of the text around it.');
  const start = advance(text.raw, 0, at);
  const end = advance(text.raw, start, wanted.length);
  return { ...text, raw: text.raw.slice(0, start) + inStyleOf(text, fresh) + text.raw.slice(end) };
}

/** The index that lies `characters` further on, counting CRLF as one. */
function advance(raw: string, from: number, characters: number): number {
  let at = from;
  for (let left = characters; left > 0; left--) at += raw[at] === '\r' && raw[at + 1] === '\n' ? 2 : 1;
  return at;
}
