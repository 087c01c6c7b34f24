import { setImmediate as nextTurn } from 'node:timers/promises';
import { z } from 'zod';
import { oneLine, parseJson } from '../../system/text.ts';
import { type Entry, lenient, MAX_SUMMARY, MAX_TITLE } from './entries.ts';
import { listFeed, MAX_ITEMS } from './feed.ts';
import { type Extract, plainText } from './markup.ts';
import { linkOf } from './urls.ts';

/** JSON is parsed in one go, and nothing else runs meanwhile. */
const MAX_LENGTH = 1_000_000;

const jsonFeed = z.object({
  version: z.string().includes('jsonfeed.org'),
  title: lenient,
  items: z.custom<unknown[]>(Array.isArray),
});

const jsonItem = z.object({
  title: lenient,
  url: lenient,
  external_url: lenient,
  date_published: lenient,
  summary: lenient,
  content_text: lenient,
  content_html: lenient,
});

/** Undefined for any other JSON. */
export async function readJsonFeed(json: string, url: URL): Promise<Extract | undefined> {
  if (json.length > MAX_LENGTH || !json.includes('jsonfeed.org')) return undefined;
  const feed = jsonFeed.safeParse(parseJson(json)).data;
  if (!feed) return undefined;
  const entries: Entry[] = [];
  for (const item of feed.items.slice(0, MAX_ITEMS).flatMap((one) => jsonItem.safeParse(one).data ?? [])) {
    entries.push({
      title: oneLine(item.title, MAX_TITLE),
      link: linkOf(item.url || item.external_url, url),
      date: oneLine(item.date_published, 40),
      summary:
        oneLine(item.summary || item.content_text, MAX_SUMMARY) || plainText(item.content_html, MAX_SUMMARY),
    });
    await nextTurn();
  }
  return listFeed(oneLine(feed.title, MAX_TITLE), entries, feed.items.length <= MAX_ITEMS);
}
