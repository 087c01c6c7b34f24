import { singular, stem } from './english.ts';
import { levelled } from './spelling.ts';
import { STOP_WORDS } from './stop-words.ts';
import { type Concept, conceptsOf } from './thesaurus.ts';

/** The three ways in which a word can match another. */
export interface Word {
  readonly stem: string;
  readonly spelling: string;
  readonly concepts: readonly Concept[];
}

/** A longer run of letters is a hash or an encoding. */
const LONGEST_WORD = 40;

let stopWords: ReadonlySet<string> | undefined;

/** Chinese, Japanese and Thai put no spaces between words, so each pair of characters stands for one. */
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{2,}/g;
const inPairs = (run: string): string =>
  ` ${Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2)).join(' ')} `;

/** In lower case, without accents. */
export function split(text: string): string[] {
  // Most text is ASCII, and is spared the slower Unicode classes.
  if (!/[\u0080-\uffff]/.test(text)) return text.toLowerCase().match(/[a-z\d]{2,}/g) ?? [];
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase();
  return plain.replace(UNSPACED, inPairs).match(/[\p{L}\p{M}\p{N}]{2,}/gu) ?? [];
}

/** `getPDFText` as `get PDF Text`. */
export const withoutCamelCase = (name: string): string =>
  name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, ' ');

export const isAction = ({ concepts }: Word): boolean =>
  concepts.length > 0 && concepts.every((concept) => concept.isAction);

/** Undefined for a word that tells nothing, such as "the" or a day of the month. */
export function analyse(text: string): Word | undefined {
  stopWords ??= new Set(STOP_WORDS.match(/\w+/g));
  if (stopWords.has(text) || text.length > LONGEST_WORD || /^\d\d$/.test(text)) return undefined;
  const itsStem = stem(text);
  return { stem: itsStem, spelling: levelled(singular(text)), concepts: conceptsOf(text, itsStem) };
}
