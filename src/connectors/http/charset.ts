// Node 20's own TextDecoder reads windows-1252 as Latin-1, which loses the euro sign and every curly quote.
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import type { Body } from './body.ts';

const DECLARATION_BYTES = 4096;
const CHARSET = /charset\s*=\s*["']?([\w:.-]+)/i;
const XML_DECLARATION = /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w:.-]+)/;

/** A byte order mark decides, then the header, then the document itself, then whether it is valid UTF-8. */
export function decode({ bytes, isCut }: Body, contentType: string): string {
  const encoding = getBOMEncoding(bytes) ?? known(CHARSET.exec(contentType)?.[1]) ?? declaredIn(bytes);
  // As a stream, a character that the cut has split is left out.
  const options = { stream: isCut };
  if (encoding) return new TextDecoder(encoding).decode(bytes, options);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes, options);
  } catch {
    return new TextDecoder('windows-1252').decode(bytes);
  }
}

function known(label = ''): string | undefined {
  const encoding = normalizeEncoding(label);
  return encoding === null || encoding === 'replacement' ? undefined : encoding;
}

function declaredIn(bytes: Buffer): string | undefined {
  const head = bytes.toString('latin1', 0, DECLARATION_BYTES).replace(/<!--.*?-->/gs, '');
  if (!/^\s*</.test(head)) return undefined;
  const meta = /<meta\s[^<>]*charset[^<>]*/i.exec(head)?.[0] ?? '';
  const encoding = known((XML_DECLARATION.exec(head) ?? CHARSET.exec(meta))?.[1]);
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return encoding?.startsWith('utf-16') ? undefined : encoding;
}
