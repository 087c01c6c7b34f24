/** Dates as a model writes them. Notion takes a time with no offset as UTC, which is not what anyone means. */
import { DAY } from '../../config/duration.ts';
import { iso } from '../../system/clock.ts';
import { instantOf, namedZone, UTC, type Zone } from '../wall-clock.ts';

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,3})?)?\s?(Z|[+-]\d\d:\d\d)?)?$/;

const zoneOf = (timeZone: string): Zone => namedZone(timeZone) ?? UTC;

const offsetText = (ms: number): string => (ms < 0 ? '-' : '+') + iso(Math.abs(ms)).slice(11, 16);

/** A day stays a day. Undefined if the text is no date. */
export function isoDate(given: string, timeZone: string): string | undefined {
  const [, day, time, seconds = ':00', offset] = DATE.exec(given.trim()) ?? [];
  const local = `${day}T${time ?? '00:00'}${seconds}`;
  const asUtc = Date.parse(`${local}Z`);
  // `Date.parse` takes 30 February for a day of March.
  if (Number.isNaN(asUtc) || iso(asUtc).slice(0, 10) !== day) return undefined;
  if (!time) return day;
  return local + (offset ?? offsetText(asUtc - instantOf(asUtc, zoneOf(timeZone))));
}

/** When a day begins in a zone, and when the next one does. */
export function boundsOf(day: string, timeZone: string): [start: string, end: string] {
  const startOf = (wall: number): string => iso(instantOf(wall, zoneOf(timeZone)));
  return [startOf(Date.parse(day)), startOf(Date.parse(day) + DAY)];
}

/** Notion gives `09:30:00.000+01:00`. */
export const shortDate = (date: string): string => date.replace(/(T\d\d:\d\d):00(\.000)?/, '$1');
