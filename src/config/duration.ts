export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Node's timers fire at once when asked for more than 24.8 days. */
export const MAX_TIMER_MS = 24 * DAY;

export const DURATION_HINT = 'expected a duration such as 500ms, 30s, 10m, 2h or 7d';

const UNITS: Record<string, number> = { d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 };
const PART = /(\d{1,9}(?:\.\d+)?) ?(ms|s|m|h|d) ?/g;

/** `90s` or `1h30m` in milliseconds; undefined if the text is anything else. */
export function parseDuration(text: string): number | undefined {
  const parts = [...text.trim().matchAll(PART)];
  if (parts.length === 0 || parts.map(([whole]) => whole).join('') !== text.trim()) return undefined;
  return Math.round(
    parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0),
  );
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
