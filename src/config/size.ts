import { parseDecimal } from './spellings.ts';

export const MB = 1_000_000;

export const SIZE_HINT = 'expected a size such as 500MB or 2GB';

const UNITS: Record<string, number> = { k: 1, m: 2, g: 3, t: 4 };

/** `500MB`, `2 GiB` or `1.5G` in bytes; undefined if the text is anything else. */
export function parseSize(text: string): number | undefined {
  const match = /^(\d{1,9}(?:[.,]\d+)?)\s*([kmgt])(ib|b)?$/.exec(text.trim().toLowerCase());
  const [, typed = '', unit = '', ending] = match ?? [];
  const amount = parseDecimal(typed);
  if (amount === undefined) return undefined;
  return Math.round(amount * (ending === 'ib' ? 1024 : 1000) ** (UNITS[unit] ?? 0));
}

/** For people: `0 kB`, `1.5 MB`, `230 GB`. */
export function formatSize(bytes: number): string {
  const power = Math.min(4, Math.max(1, Math.floor(Math.log10(bytes) / 3)));
  const amount = bytes / 1000 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${' kMGT'[power]}B`;
}
