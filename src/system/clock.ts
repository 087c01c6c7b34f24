import { isListedZone } from './zones.ts';

/** The wall clock, in epoch milliseconds. It may jump, so durations come from `stopwatch`. */
export type Clock = () => number;

/** Returns a function that gives the whole milliseconds since this call, on the monotonic clock. */
export function stopwatch(): () => number {
  const start = performance.now();
  return () => Math.round(performance.now() - start);
}

/**
 * What is left of a wait that began at `since`, for waits that outlast a process. A clock that jumps, either way, ends
 * the wait or at most doubles it.
 */
export const remainingMs = (since: number, waitMs: number, now: number): number =>
  Math.max(0, waitMs - Math.abs(now - since));

const formats = new Map<string, Intl.DateTimeFormat>();
let ownZone: string | undefined;

/** Makes this the whole process's zone, whose times `Date` can tell at once. For a quick command, which `Intl` would slow. */
export function adoptZone(timeZone: string): void {
  if (isListedZone(timeZone)) ownZone = process.env.TZ = timeZone;
}

/** An instant as `2027-01-04 09:00:00` in a time zone. */
export function localTime(at: number, timeZone: string): string {
  if (timeZone === ownZone)
    return iso(at - new Date(at).getTimezoneOffset() * 60_000)
      .slice(0, 19)
      .replace('T', ' ');
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  formats.set(timeZone, format);
  return format.format(at);
}

export const localMinute = (at: number, timeZone: string): string => localTime(at, timeZone).slice(0, 16);

export const localDay = (at: number, timeZone: string): string => localTime(at, timeZone).slice(0, 10);

export const iso = (at: number): string => new Date(at).toISOString();
