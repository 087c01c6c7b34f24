import { markdownLink } from './urls.ts';

/** A link that is never closed would take in the rest of its page. */
const MAX_LINK_TEXT = 4000;

/** Text in the making. Spaces, breaks and markers are held back until some words follow them. */
export class Prose {
  text = '';
  #breaks = 0;
  #gap = '';
  #marker = '';
  #link?: { href: string; label: string; words: string; isBlock?: boolean };

  /** 1 ends the line, and 2 the paragraph. A link stays on one line, whatever it wraps. */
  break(breaks: number): void {
    if (this.#link) {
      this.#link.words += ' ';
      this.#link.isBlock = true;
    } else if (this.#marker === '') this.#breaks = Math.max(this.#breaks, breaks);
  }

  /** What the next words begin with, such as `- `. An empty one withdraws it. */
  mark(marker: string): void {
    if (!this.#link) this.#marker = marker;
  }

  /** Goes on in the same row, whatever the last cell ended with. An empty cell keeps its place. */
  nextCell(): void {
    if (this.#marker === '') this.#breaks = 0;
    this.words(' ');
    this.mark(`${this.#marker}| `);
  }

  words(text: string): void {
    if (this.#link) {
      this.verbatim(text);
      return;
    }
    const spaced = text.replace(/\s+/g, ' ');
    if (spaced.startsWith(' ')) this.#gap = ' ';
    this.verbatim(spaced.trim());
    if (spaced.endsWith(' ')) this.#gap = ' ';
  }

  verbatim(text: string): void {
    if (text === '') return;
    if (this.#link) {
      this.#link.words += text;
      if (this.#link.words.length > MAX_LINK_TEXT) this.closeLink();
      return;
    }
    const before = this.text === '' ? '' : '\n'.repeat(this.#breaks) || this.#gap;
    this.text += before + this.#marker + text;
    this.#breaks = 0;
    this.#gap = '';
    this.#marker = '';
  }

  /** `label` stands in if the link has no words. */
  openLink(href: string, label = ''): void {
    this.closeLink();
    this.#link = { href, label, words: '' };
  }

  closeLink(): void {
    if (!this.#link) return;
    const { href, label, words, isBlock } = this.#link;
    this.#link = undefined;
    if (isBlock) this.break(1);
    if (/^\s/.test(words)) this.#gap = ' ';
    this.verbatim(markdownLink((words.trim() || label.trim()).replace(/\s+/g, ' '), href));
    if (/\s$/.test(words)) this.#gap = ' ';
    if (isBlock) this.break(1);
  }
}
