/** Turns the bytes of one MIME part into a file or a text, whatever its sender got wrong. */
import { isUtf8 } from 'node:buffer';
import type { MessageStructureObject } from 'imapflow';
import PostalMime from 'postal-mime';
import { mended } from '../../system/windows-1252.ts';

const parse = (headers: string, content: Buffer) =>
  PostalMime.parse(Buffer.concat([Buffer.from(`${headers}\r\n\r\n`), content]));

/** Some senders pad each line or each block, and Node's decoder may stop at padding. The parser's own is too costly for a large file. */
function fromBase64(raw: Buffer): Buffer {
  const bytes = Buffer.alloc(Math.ceil(raw.length * 0.75));
  let length = 0;
  const text = `${raw.toString('latin1')}=`;
  // No regular expression finds the runs: in a process that has aged, a match of some megabytes overflows V8's stack.
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('=', start);
    if (end > start) length += bytes.write(text.slice(start, end), length, 'base64');
    start = end + 1;
  }
  return bytes.subarray(0, length);
}

export async function bytesOf(raw: Buffer, { encoding = '' }: MessageStructureObject): Promise<Buffer> {
  if (encoding.includes('base64')) return fromBase64(raw);
  if (!encoding.includes('quoted-printable')) return raw;
  const headers = 'Content-Type: application/octet-stream\r\nContent-Transfer-Encoding: quoted-printable';
  const content = (await parse(headers, raw)).attachments[0]?.content ?? '';
  return typeof content === 'string' ? Buffer.from(content) : Buffer.from(new Uint8Array(content));
}

const token = (value = ''): string => value.replace(/[^\w:.-]/g, '').toLowerCase();

/** These labels are what programs write when they do not know, so the bytes decide. */
function charsetOf(bytes: Buffer, label: string): string {
  if (!/^((us-)?ascii|utf-?8|iso-8859-1)$/.test(label)) return label;
  const hasSequence = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xf4][\x80-\xbf]{2}/.test(bytes.toString('latin1'));
  return isUtf8(bytes) || (label.startsWith('utf') && hasSequence) ? 'utf-8' : 'windows-1252';
}

export async function textOf(
  bytes: Buffer,
  { type, parameters = {} }: MessageStructureObject,
): Promise<string> {
  const given = {
    charset: charsetOf(bytes, token(parameters.charset)),
    format: token(parameters.format),
    delsp: token(parameters.delsp),
  };
  const said = Object.entries(given).flatMap(([name, value]) => (value ? `; ${name}="${value}"` : []));
  const isHtml = type === 'text/html';
  const parsed = await parse(`Content-Type: ${isHtml ? type : 'text/plain'}${said.join('')}`, bytes);
  return mended((isHtml ? parsed.html : parsed.text) ?? '').replaceAll('\0', '');
}
