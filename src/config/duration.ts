import { parseDecimal } from './spellings.ts';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Node's timers fire at once when asked for more than 24.8 days. */
export const MAX_TIMER_MS = 24 * DAY;

export const DURATION_HINT = 'expected a duration such as 500ms, 30s, 10m, 2h or 7d';

const UNITS: Record<string, number> = { w: 7 * DAY, d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };

const UNIT_WORDS = Object.entries({
  w: /^(w|weeks?|semanas?)$/i,
  d: /^(d|days?|d[ií]as?)$/i,
  h: /^(h|hs|hrs?|hours?|horas?)$/i,
  m: /^(m|mins?|minutes?|minutos?)$/i,
  s: /^(s|se[cg]s?|seconds?|segundos?)$/i,
  ms: /^(ms|milliseconds?|milisegundos?)$/i,
});

const PART = /(\d{1,9}(?:[.,]\d+)?)\s*([a-zí]+)\.?,?\s*(?:(?:and|y)\s+(?=\d))?/giy;

/** `90s`, `1h30m`, `10 min` or `1,5 horas` in milliseconds; undefined if the text is anything else. */
export function parseDuration(typed: string): number | undefined {
  const text = typed.normalize().trim();
  const parts = [...text.matchAll(PART)];
  if (parts.length === 0 || parts.map(([whole]) => whole).join('') !== text) return undefined;
  const ms = parts.reduce(
    (sum, [, amount = '', word = '']) => sum + (parseDecimal(amount) ?? Number.NaN) * msIn(word),
    0,
  );
  return Number.isNaN(ms) ? undefined : Math.round(ms);
}

function msIn(word: string): number {
  const [unit = ''] = UNIT_WORDS.find(([, words]) => words.test(word)) ?? [];
  // A capital M is a month as often as a minute.
  return (word === 'M' ? undefined : UNITS[unit]) ?? Number.NaN;
}

/** For people: `850ms`, `1.2s`, `3m 5s`, `2d 4h`. */
export function formatDuration(ms: number): string {
  if (ms < SECOND) return `${Math.round(ms)}ms`;
  if (ms < MINUTE) return `${Number((ms / SECOND).toFixed(ms < 10 * SECOND ? 1 : 0))}s`;
  const [large, small] = ms < HOUR ? ['m', 's'] : ms < DAY ? ['h', 'm'] : ['d', 'h'];
  const [largeMs = 1, smallMs = 1] = [UNITS[large], UNITS[small]];
  const rest = Math.floor((ms % largeMs) / smallMs);
  return `${Math.floor(ms / largeMs)}${large}${rest > 0 ? ` ${rest}${small}` : ''}`;
}
