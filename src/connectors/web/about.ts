import type { Attributes } from './markup.ts';
import { linkOf } from './urls.ts';

const MAX_POINTERS = 20;

/** What a page says of itself: where its links begin, what it is, and the feeds and frames that belong to it. */
export class About {
  description = '';
  readonly pointers: string[] = [];
  readonly #url: URL;
  #base?: URL;

  constructor(url: URL) {
    this.#url = url;
  }

  link(target: string | undefined): string | undefined {
    return linkOf(target, this.#base ?? this.#url);
  }

  note(name: string, attributes: Attributes): void {
    const { href, src, content = '', type = '' } = attributes;
    if (name === 'base') {
      const base = this.link(href);
      if (base) this.#base ??= new URL(base);
    } else if (name === 'link' && /(rss|atom)\+xml|feed\+json/.test(type)) this.#point('Feed', href);
    else if (name === 'iframe' || name === 'frame') this.#point('Frame', src);
    else if (name === 'meta' && attributes.name === 'description') this.description = content;
    else if (name === 'meta' && attributes['http-equiv']?.toLowerCase() === 'refresh')
      this.#point('Continues at', /url\s*=\s*['"]?([^'"]+)/i.exec(content)?.[1]);
  }

  #point(label: string, target: string | undefined): void {
    const link = this.pointers.length < MAX_POINTERS && this.link(target);
    if (link) this.pointers.push(`${label} <${link}>`);
  }
}
