/** Downloads the parts of a message whose folder is open. Only what is asked for travels, so a huge message is cheap to read. */
import type { ImapFlow } from 'imapflow';
import { oneLine } from '../../system/text.ts';
import { mended } from '../../system/windows-1252.ts';
import { NO_TEXT, readPage } from '../web/page.ts';
import { bytesOf, textOf } from './decoding.ts';
import { gone } from './ids.ts';
import type { Message } from './message.ts';
import type { Part } from './parts.ts';
import { shown } from './people.ts';

/** As they are sent, for all the texts of one message. */
const MOST_TEXT_BYTES = 2 * 1024 * 1024;
const MOST_TEXTS = 50;
export const CUT = '[Cut here: the rest is over the limits of the mail tools.]';

/** A mail has no address of its own, so its relative links lead nowhere. */
const NOWHERE = new URL('about:blank');
/** What newsletters pad their previews with. */
const PADDING = /(?:[\u00ad\u200b\u200c\ufeff\u2007\u00a0 ]|\u034f){8,}/g;

async function section(client: ImapFlow, message: Message, key: string, maxLength: number): Promise<Buffer> {
  const bodyParts = [{ key, start: 0, maxLength }];
  const fetched = await client.fetchOne(message.uid, { bodyParts }, { uid: true });
  if (!fetched) throw gone(message);
  return fetched.bodyParts?.get(key) ?? Buffer.alloc(0);
}

/** Whole, unless it is far larger than the server said. The caller has checked that size. */
export const download = async (client: ImapFlow, message: Message, part: Part): Promise<Buffer> =>
  bytesOf(await section(client, message, part.part, (part.size ?? 0) * 2 + 1024 * 1024), part);

export async function sourceOf(client: ImapFlow, message: Message): Promise<Buffer> {
  const fetched = await client.fetchOne(message.uid, { source: true }, { uid: true });
  if (!fetched || !fetched.source) throw gone(message);
  return fetched.source;
}

function headingOf({ part, envelope = {} }: Part): string {
  const { from = [], subject = '', date } = envelope;
  const senders = from.map(({ name = '', address = '' }) => shown({ name, address })).join(', ');
  const lines = [
    `From: ${senders}`,
    `Date: ${date instanceof Date ? date.toUTCString() : (date ?? '')}`,
    `Subject: ${subject}`,
  ];
  return [`--- Attached message ${part} ---`, ...lines.map((line) => oneLine(mended(line), 1000))].join('\n');
}

async function readable(raw: Buffer, part: Part, signal: AbortSignal): Promise<string> {
  const text = await textOf(await bytesOf(raw, part), part);
  if (part.type !== 'text/html') return text.trim();
  const page = await readPage(text, NOWHERE, signal);
  const words = page.text.replace(NO_TEXT, '').replace(PADDING, ' ').trim();
  return page.isCut ? `${words}\n\n${CUT}` : words;
}

export async function bodyOf(client: ImapFlow, message: Message, signal: AbortSignal): Promise<string> {
  // A multipart whose boundary never occurs has no parts, though it may well have words.
  const isBroken = message.attachments.length === 0 && message.texts.every(({ size }) => !size);
  const parts = isBroken ? [{ part: 'text', type: 'text/plain' }] : message.texts;
  const texts: string[] = [];
  let left = MOST_TEXT_BYTES;
  for (const [index, part] of parts.entries()) {
    if (left <= 0 || index >= MOST_TEXTS) return [...texts, CUT].join('\n\n');
    if (part.type === 'message/rfc822') texts.push(headingOf(part));
    else {
      const raw = await section(client, message, part.part, left);
      left -= raw.length;
      texts.push(await readable(raw, part, signal));
    }
  }
  return [...texts, left <= 0 && CUT].filter(Boolean).join('\n\n');
}
