/** The ways in which text is made to fit a number of tokens. None splits a character, or breaks JSON. */
import { CHARS_PER_TOKEN, tokensOf, tokensOfJson } from '../models/tokens.ts';
import { isRecord, shorten } from '../system/text.ts';

/** Of a text that is abridged, the start gets this share, and the end the rest. */
const START_SHARE = 0.8;

function longestThatFits(take: (length: number) => string, tokens: number): string {
  let text = take(Math.max(0, Math.floor(tokens)) * CHARS_PER_TOKEN);
  while (text !== '' && tokensOf(text) > tokens)
    text = take(Math.floor((text.length * Math.max(0, tokens)) / tokensOf(text)));
  return text;
}

export const startOf = (text: string, tokens: number): string =>
  longestThatFits((length) => text.slice(0, length), tokens).replace(/[\ud800-\udbff]$/, '');

const endOf = (text: string, tokens: number): string =>
  longestThatFits((length) => text.slice(Math.max(0, text.length - length)), tokens).replace(
    /^[\udc00-\udfff]/,
    '',
  );

/** The start and the end, and between them what `gap` says of the characters that are left out. */
export function abridge(
  text: string,
  tokens: number,
  gap: (from: number, to: number) => string = () => ' […] ',
): string {
  const size = tokensOf(text);
  if (size <= tokens) return text;
  const gapSize = tokensOf(gap(text.length, text.length));
  if (size <= gapSize) return text;
  const room = tokens - gapSize;
  const [start, end] = [startOf(text, room * START_SHARE), endOf(text, room * (1 - START_SHARE))];
  return start + gap(start.length, text.length - end.length) + end;
}

/** The size to which the largest must be cut for all to fit. Small ones leave their share to the large. */
export function shareOut(sizes: readonly number[], total: number): number {
  let left = total;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return Math.max(0, share);
    left -= size;
  }
  return Number.POSITIVE_INFINITY;
}

/** As many of the first items as fit. */
export function firstThatFit<Item>(
  items: readonly Item[],
  tokens: number,
  sizeOf: (item: Item) => number,
): Item[] {
  let left = tokens;
  const tooMany = items.findIndex((item) => {
    left -= sizeOf(item);
    return left < 0;
  });
  return items.slice(0, tooMany < 0 ? undefined : tooMany);
}

/** The same, but one that is too large is passed over, and leaves its room to those after it. */
export const eachThatFits: typeof firstThatFit = (items, tokens, sizeOf) => {
  let left = tokens;
  return items.filter((item) => {
    const fits = sizeOf(item) <= left;
    if (fits) left -= sizeOf(item);
    return fits;
  });
};

export const lastThatFit: typeof firstThatFit = (items, tokens, sizeOf) =>
  firstThatFit(items.toReversed(), tokens, sizeOf).toReversed();

type Args = Record<string, unknown>;

/** Shortens the values inside a call's arguments, which so remain an object. */
export function pruneArgs(args: Args, tokens: number): Args {
  let pruned = args;
  for (let chars = tokens * CHARS_PER_TOKEN; tokensOfJson(pruned) > tokens; chars *= 0.7) {
    if (chars < 8) return {};
    pruned = pruneRecord(args, Math.floor(chars));
  }
  return pruned;
}

const pruneRecord = (record: Args, chars: number): Args =>
  Object.fromEntries(
    Object.entries(record)
      .slice(0, chars)
      .map(([key, value]) => [key, prune(value, chars)]),
  );

function prune(value: unknown, chars: number): unknown {
  if (typeof value === 'string') return shorten(value, chars);
  if (isRecord(value)) return pruneRecord(value, chars);
  if (!Array.isArray(value)) return value;
  const kept = value.slice(0, Math.ceil(chars / 16)).map((item) => prune(item, chars));
  return kept.length < value.length ? [...kept, '…'] : kept;
}
