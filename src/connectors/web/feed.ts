/** RSS, RDF and Atom feeds, as a list. */
import { oneLine } from '../../system/text.ts';
import { type Entry, listEntries, MAX_SUMMARY, MAX_TITLE } from './entries.ts';
import { type Attributes, type Extract, escapeTags, plainText, type Reader, scan } from './markup.ts';
import { linkOf } from './urls.ts';

export const MAX_ITEMS = 200;
const MAX_FIELD = 8192;

interface Element {
  name: string;
  attributes: Attributes;
  base: URL;
}

/** An item's fields by name, as HTML; its links under `link`, `guid` and `enclosure`. The first of each name counts. */
type Fields = Map<string, string>;

class XmlFeed implements Reader {
  title = '';
  readonly entries: Entry[] = [];
  readonly #url: URL;
  readonly #path: Element[] = [];
  #item?: { depth: number; fields: Fields };
  #field?: { depth: number; text: string };

  constructor(url: URL) {
    this.#url = url;
  }

  isFull = (): boolean => this.entries.length > MAX_ITEMS;

  open(tag: string, attributes: Attributes): void {
    const name = tag.replace(/^(atom|a10|rss):/, '');
    const parent = this.#path.at(-1);
    const outer = parent?.base ?? this.#url;
    const base = linkOf(attributes['xml:base'], outer);
    const depth = this.#path.push({ name, attributes, base: base ? new URL(base) : outer });
    if (this.#field) this.text(/^(p|div|br|li)$/.test(name) ? ' ' : '');
    else if (this.#item) {
      // Video feeds keep an item's description inside a group, and a source has a title and a link of its own.
      if (name !== 'media:group') this.#field = { depth, text: '' };
    } else if (name === 'item' || name === 'entry') this.#item = { depth, fields: new Map() };
    else if (name === 'title' && /(channel|feed)$/.test(parent?.name ?? ''))
      this.#field = { depth, text: '' };
  }

  text(text: string): void {
    if (this.#field && this.#field.text.length < MAX_FIELD) this.#field.text += text;
  }

  close(): void {
    const depth = this.#path.length;
    const element = this.#path.pop();
    if (element && this.#field?.depth === depth) {
      const [name, value] = fieldOf(element, this.#field.text.trim());
      this.#field = undefined;
      if (!this.#item) this.title ||= value ?? '';
      else if (value && !this.#item.fields.has(name)) this.#item.fields.set(name, value);
    } else if (this.#item?.depth === depth) {
      this.entries.push(entryOf(this.#item.fields));
      this.#item = undefined;
    }
  }
}

function fieldOf({ name, attributes, base }: Element, text: string): [string, string | undefined] {
  const { href, url, rel = 'alternate', type, isPermaLink } = attributes;
  if (name === 'link') return [rel === 'alternate' ? 'link' : `link ${rel}`, linkOf(href ?? text, base)];
  if (name === 'enclosure') return ['link enclosure', linkOf(url, base)];
  if (name === 'guid') return ['guid', isPermaLink === 'false' ? undefined : linkOf(text)];
  const isHtml = type === undefined ? name !== 'title' : type === 'html' || type === 'text/html';
  return [name, isHtml ? text : escapeTags(text)];
}

function entryOf(fields: Fields): Entry {
  const first = (...names: string[]) => names.map((name) => fields.get(name)).find(Boolean);
  const summary = first('description', 'summary', 'content:encoded', 'content', 'media:description');
  return {
    title: plainText(first('title') ?? '', MAX_TITLE),
    link: first('link', 'guid', 'link enclosure'),
    date: oneLine(first('pubdate', 'published', 'updated', 'dc:date') ?? '', 40),
    summary: plainText(summary ?? '', MAX_SUMMARY),
  };
}

export function listFeed(title: string, entries: Entry[], isWhole: boolean): Extract {
  const items = listEntries(entries.slice(0, MAX_ITEMS)) || 'It has no items.';
  return {
    text: `Feed: ${title || '(no title)'}\n\n${items}`,
    isCut: !isWhole || entries.length > MAX_ITEMS,
  };
}

export async function readXmlFeed(xml: string, url: URL, signal: AbortSignal): Promise<Extract> {
  const feed = new XmlFeed(url);
  const isWhole = await scan(xml, 'xml', feed, signal);
  return listFeed(plainText(feed.title, MAX_TITLE), feed.entries, isWhole);
}
