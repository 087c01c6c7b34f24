/** Shortens to at most `limit` characters, without splitting a surrogate pair. */
export function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The text may be megabytes long, so no more of it is read than fills the line. */
export function oneLine(text: string, limit: number): string {
  const step = Math.max(1, limit) * 8;
  let line = '';
  for (let at = 0; at < text.length && line.trimEnd().length <= limit; at += step)
    line = (line + text.slice(at, at + step)).replace(/\s+/g, ' ').trimStart();
  return shorten(line.trimEnd(), limit);
}

/** `12,345`. A whole number does without `Intl`, whose first use is slow. */
export const grouped = (n: number): string =>
  Number.isSafeInteger(n) ? String(n).replace(/\B(?=(\d{3})+$)/g, ',') : n.toLocaleString('en');

export const count = (n: number, noun: string): string => `${grouped(n)} ${noun}${n === 1 ? '' : 's'}`;

export const shortId = (runId: string): string => runId.slice(0, 8);

/** `a, b (3×), c`: each word once, in order, with how often it occurs. */
export function tally(words: readonly string[]): string {
  const times = new Map<string, number>();
  for (const word of words) times.set(word, (times.get(word) ?? 0) + 1);
  return counted(times).join(', ');
}

export const counted = (times: ReadonlyMap<string, number>): string[] =>
  [...times].map(([word, n]) => (n > 1 ? `${word} (${n}×)` : word));

export const usd = (amount: number): string =>
  `$${amount.toFixed(amount > 0 && amount < 0.0001 ? 6 : amount < 1 ? 4 : 2)}`;

/** Undefined, which JSON cannot express, means that the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `sendTo` and `send-to` as `send_to`. */
export const snakeCase = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Each string and number in a JSON value, in order. `withKeys` adds the keys, after the values. */
export function textsWithin(value: unknown, withKeys = false): string[] {
  if (typeof value === 'string' || typeof value === 'number') return [String(value)];
  if (typeof value !== 'object' || value === null) return [];
  const keys = withKeys && isRecord(value) ? Object.keys(value) : [];
  return [...Object.values(value).flatMap((part) => textsWithin(part, withKeys)), ...keys];
}

/** A copy of a JSON object with each of its strings rewritten. */
export const rewriteTexts = (
  json: Record<string, unknown>,
  rewrite: (text: string) => string,
): Record<string, unknown> =>
  JSON.parse(
    JSON.stringify(json, (_key, value: unknown) => (typeof value === 'string' ? rewrite(value) : value)),
  ) as Record<string, unknown>;

/** The source of an expression that matches this very text. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
