/** Tells what a body is, which its Content-Type often does not, and turns it into text. */
import { shorten } from '../../system/text.ts';
import type { Body } from '../http/body.ts';
import { decode } from '../http/charset.ts';
import { readXmlFeed } from './feed.ts';
import { readJsonFeed } from './json-feed.ts';
import { type Extract, MAX_TEXT } from './markup.ts';
import { readPage } from './page.ts';

const CUT = '[Cut here: the rest is over the limits of web_fetch.]';
const SNIFFED = 4096;

export const mediaTypeOf = (contentType: string): string =>
  /^[\w.+-]{1,40}\/[\w.+-]{1,100}/.exec(contentType.trim().toLowerCase())?.[0] ?? '';

export const isBinaryType = (type: string): boolean =>
  /^(image|audio|video|font)\/|^application\/(pdf|zip|gzip|vnd\.openxmlformats.*)$/.test(type);

export const notText = (type: string): string =>
  `This is a file of type ${type}, which web_fetch cannot read. It reads pages, feeds, JSON and text.`;

/** The type that `notText` has named, if this is its text. */
export function typeInPlaceOfText(text: string): string | undefined {
  const type = /This is a file of type (\S+),/.exec(text)?.[1];
  return type !== undefined && text.endsWith(notText(type)) ? type : undefined;
}

export async function readContent(
  body: Body,
  contentType: string,
  url: URL,
  signal: AbortSignal,
): Promise<string> {
  const source = decode(body, contentType);
  if (source.startsWith('%PDF-')) return notText('application/pdf');
  if (source.slice(0, SNIFFED).includes('\0')) return notText('application/octet-stream');
  if (!body.isCut && source.trim() === '') return 'The response is empty.';
  const { text, isCut } = await extract(source, mediaTypeOf(contentType), url, signal);
  return body.isCut || isCut || text.length > MAX_TEXT ? `${shorten(text, MAX_TEXT)}\n\n${CUT}` : text;
}

async function extract(source: string, type: string, url: URL, signal: AbortSignal): Promise<Extract> {
  const head = source
    .slice(0, SNIFFED)
    .replace(/<!--.*?-->|<\?.*?\?>/gs, '')
    .trimStart();
  const root = /^(?:<!doctype[^>]*>\s*)?<([\w:-]+)/i.exec(head)?.[1]?.toLowerCase() ?? '';
  const asItIs = { text: source, isCut: false };
  if (/^(rss|(\w+:)?feed)$/.test(root) || (root === 'rdf:rdf' && head.includes('purl.org/rss/')))
    return readXmlFeed(source, url, signal);
  if (head.startsWith('{')) return (await readJsonFeed(source, url)) ?? asItIs;

  // Many scripts send JSON or plain text under their server's default type.
  const isPage = /^(text\/html|application\/xhtml\+xml)$/.test(type)
    ? source.includes('<') && !/^(\{|\[\s*[{["\d])/.test(head)
    : type !== 'text/plain' && (root === 'html' || /^<!doctype html/i.test(head));
  return isPage ? readPage(source, url, signal) : asItIs;
}
