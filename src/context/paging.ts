/** What the model sees of a text that is too long to show whole, and how it reads the rest. */

import { tokensOf } from '../models/tokens.ts';
import { literally } from '../system/text.ts';
import { abridge, startOf } from './cut.ts';

/** What the task's data is paged by. A result is paged by its call's id. */
export const DATA_ID = 'data';

/** However many results share a step, each keeps this much. */
const LEAST_TOKENS = 80;

/** A search shows this many characters before what it has found. */
const LEAD_CHARS = 200;

export interface Pageable {
  id: string;
  text: string;
  /** The name of the tool that pages, if the run has it. */
  pager?: string;
}

const howToRead = ({ id, pager }: Pageable, offset: number): string =>
  pager ? ` To read on, call ${pager} with ${JSON.stringify({ id, offset })}.` : '';

export const partOf = (whole: Pageable, tokens: number): string =>
  abridge(
    whole.text,
    Math.max(LEAST_TOKENS, tokens),
    (from, to) =>
      `\n[arnes] Characters ${from} to ${to} of ${whole.text.length} are left out here.${howToRead(whole, from)}\n`,
  );

/** From `offset` on, or from just before the next place where `find` stands. Undefined if there is no such place. */
export function pageOf(
  whole: Pageable,
  { offset, find }: { offset: number; find?: string },
  tokens: number,
): string | undefined {
  const { text } = whole;
  const found = find ? indexIgnoringCase(text, find, offset) : offset;
  if (found < 0 || found >= text.length) return undefined;

  const note = (from: number, to: number): string =>
    `\n[arnes] These were characters ${from} to ${to} of ${text.length}.${to < text.length ? howToRead(whole, to) : ''}`;
  const room = Math.max(LEAST_TOKENS, tokens - tokensOf(note(text.length, text.length - 1)));
  const from = Math.max(offset, found - Math.min(LEAD_CHARS, Math.floor(room / 4)));
  const page = startOf(text.slice(from), room);
  return page + note(from, from + page.length);
}

function indexIgnoringCase(text: string, wanted: string, from: number): number {
  const expression = new RegExp(literally(wanted), 'gi');
  expression.lastIndex = from;
  return expression.exec(text)?.index ?? -1;
}
