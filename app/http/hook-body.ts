import { isAscii } from 'node:buffer';

const FORM = /^application\/x-www-form-urlencoded\b/i;

/** A webhook's body as text. One that is binary gives undefined. */
export async function textOf(bytes: Buffer, contentType = ''): Promise<string | undefined> {
  const isPlain = isAscii(bytes) && !bytes.includes(0);
  const text = isPlain
    ? bytes.toString()
    : (await import('../../src/connectors/http/charset.ts')).decode({ bytes, isCut: false }, contentType);
  if (text.includes('\0')) return undefined;
  // GitHub can wrap its JSON in a form of one field. Any other form stays as it is, since curl calls everything a form.
  const isWrapped = FORM.test(contentType) && text.startsWith('payload=') && !text.includes('&');
  return isWrapped ? (new URLSearchParams(text).get('payload') ?? '') : text;
}
