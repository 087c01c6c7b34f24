/** Parses HTML or XML with no tree and no recursion, a little at a time, so that other runs go on meanwhile. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Parser } from 'htmlparser2';
import { oneLine } from '../../system/text.ts';

/** In characters. Below what the harness keeps of a result, so that it drops no middle. */
export const MAX_TEXT = 900_000;

/** The parser's work for each tag grows with the depth. */
const MAX_DEPTH = 2000;
const SLICE = 4096;
const MAX_FRAGMENT = 4096;

export type Attributes = Record<string, string | undefined>;

export interface Extract {
  text: string;
  isCut: boolean;
}

export interface Reader {
  open(name: string, attributes: Attributes): void;
  /** Once for each `open`, innermost first. */
  close(): void;
  text(text: string): void;
  isFull(): boolean;
}

/** Whether it read to the end. */
export async function scan(
  source: string,
  kind: 'html' | 'xml',
  reader: Reader,
  signal: AbortSignal,
): Promise<boolean> {
  let depth = 0;
  let isStopped = false;
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        depth++;
        reader.open(name, attributes);
      },
      onclosetag() {
        // A tag that the source's end cuts short is closed without having been opened.
        if (depth === 0) return;
        depth--;
        reader.close();
      },
      ontext(text) {
        // What is left over where the reading stopped may be half a tag.
        if (!isStopped) reader.text(text);
      },
    },
    { xmlMode: kind === 'xml', lowerCaseTags: true },
  );
  let at = 0;
  for (; at < source.length && depth <= MAX_DEPTH && !reader.isFull(); at += SLICE) {
    parser.write(source.slice(at, at + SLICE));
    await nextTurn();
    signal.throwIfAborted();
  }
  isStopped = at < source.length;
  parser.end();
  return !isStopped;
}

/** The first words of a piece of HTML, on one line. */
export function plainText(html: string, limit: number): string {
  let text = '';
  let isCode = false;
  const atTag = (name: string, opens: boolean): void => {
    isCode = opens && (name === 'script' || name === 'style');
    if (!/^(a|b|i|u|em|strong|span|code|sub|sup|mark)$/.test(name)) text += ' ';
  };
  new Parser({
    onopentagname: (name) => atTag(name, true),
    onclosetag: (name) => atTag(name, false),
    ontext: (more) => void (text += isCode ? '' : more),
  }).end(html.slice(0, MAX_FRAGMENT));
  return oneLine(text, limit);
}

/** For text that is not HTML, in which `Vec<T>` is no tag, but which may still spell a character as an entity. */
export const escapeTags = (text: string): string => text.slice(0, MAX_FRAGMENT).replaceAll('<', '&lt;');
