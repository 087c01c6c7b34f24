/**
 * A date is not an instant. A `wall` is what a clock on the wall shows, counted in milliseconds as if that were UTC, so
 * that adding a day to one keeps its time of day. Only a zone makes it an instant.
 */
import { DAY } from '../config/duration.ts';

/** Its offset from UTC at an instant, in milliseconds. */
export type Zone = (instant: number) => number;

export const UTC: Zone = () => 0;

export const dayOf = (wall: number): number => Math.floor(wall / DAY) * DAY;

export const wallOf = (instant: number, zone: Zone): number => instant + zone(instant);

/** As RFC 5545 has it: a time that comes twice is the first, and one that is skipped has the offset from before. */
export function instantOf(wall: number, zone: Zone): number {
  const [before, after] = [zone(wall - DAY), zone(wall + DAY)];
  if (before === after) return wall - before;
  return wall - ([before, after].find((offset) => zone(wall - offset) === offset) ?? before);
}

const DAYS_REMEMBERED = 4000;

/** `Intl` is slow, and need not be asked again within a day that begins and ends with one offset. */
function byDay(zone: Zone): Zone {
  const offsets = new Map<number, number>();
  const at = (day: number): number => {
    if (offsets.size >= DAYS_REMEMBERED) offsets.clear();
    const offset = offsets.get(day) ?? zone(day);
    offsets.set(day, offset);
    return offset;
  };
  return (instant) => {
    const offset = at(dayOf(instant));
    return offset === at(dayOf(instant) + DAY) ? offset : zone(instant);
  };
}

const known = new Map<string, Zone>();

/** Undefined if the IANA database has no such zone. */
export function namedZone(name: string): Zone | undefined {
  const key = name.toLowerCase();
  if (known.has(key)) return known.get(key);
  try {
    const format = new Intl.DateTimeFormat('en', { timeZone: name, timeZoneName: 'longOffset' });
    const zone = byDay((instant) => parseOffset(format.format(instant).split('GMT')[1] ?? '') ?? 0);
    known.set(key, zone);
    return zone;
  } catch {
    return undefined;
  }
}

/** `+0200`, `-03:30` or `+2` */
export function parseOffset(text: string): number | undefined {
  const [, sign, hours, minutes = 0, seconds = 0] =
    /^([-+−])(\d\d?)(?::?(\d\d))?(?::?(\d\d))?$/.exec(text.trim()) ?? [];
  if (!sign || Number(hours) > 23) return undefined;
  return (sign === '+' ? 1000 : -1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
