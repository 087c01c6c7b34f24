/** Days and times as the model writes them, and as it is shown them. */
import { DAY } from '../../config/duration.ts';
import { toolError } from '../../tools/tool.ts';
import { dayOf, instantOf, namedZone, parseOffset, wallOf, type Zone } from '../wall-clock.ts';
import type { Occurrence, Span } from './ical/event.ts';
import { instantAt, type Stamp, stampAt } from './ical/stamp.ts';
import { parseWall } from './ical/wall.ts';

const WEEKDAYS = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];

export function zoneNamed(name: string): Zone {
  const zone = namedZone(name);
  if (zone) return zone;
  throw toolError('invalid', `"${name}" is no time zone; expected a name such as Europe/Madrid.`);
}

/** A time with an offset is put into the zone. */
export function readMoment(text: string, timezone: string): Stamp {
  const zone = zoneNamed(timezone);
  const [, local = '', offset] =
    /^(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)(?:\.\d+)? ?(Z|[-+][\d:]+)?$/i.exec(text) ?? [];
  const isDate = local.length === 10;
  const wall = /T24:00(:00)?$/.test(local)
    ? (parseWall(local.slice(0, 10)) ?? -Infinity) + DAY
    : parseWall(local);
  const shift = offset === undefined || /z/i.test(offset) ? 0 : parseOffset(offset);
  if (wall === undefined || shift === undefined || wall < Date.UTC(1900, 0) || wall >= Date.UTC(2200, 0))
    throw toolError(
      'invalid',
      `"${text}" is no day or time from 1900 to 2199; expected such as 2027-01-05 or 2027-01-05T14:00.`,
    );
  if (isDate) return { wall, zone, form: 'date' };
  const stamp: Stamp = {
    wall,
    zone,
    form: timezone === 'UTC' ? 'utc' : 'local',
    tzid: timezone === 'UTC' ? undefined : timezone,
  };
  return offset === undefined ? stamp : stampAt(wall - shift, stamp);
}

/** For the time of an event, which must be one that the clocks show. */
export function readTime(text: string, timezone: string): Stamp {
  const stamp = readMoment(text, timezone);
  if (stamp.form === 'date' || wallOf(instantAt(stamp), stamp.zone) === stamp.wall) return stamp;
  throw toolError('invalid', `There is no ${text} in ${timezone}, as the clocks go forward then.`);
}

/** A `to` that is a day includes that day. */
export function readSpan(given: { from: string; to?: string }, timezone: string, mostDays: number): Span {
  const zone = zoneNamed(timezone);
  const from = instantAt(readMoment(given.from, timezone));
  const last = given.to ? readMoment(given.to, timezone) : undefined;
  const lastDay = last?.wall ?? dayOf(wallOf(from, zone));
  const to = last && last.form !== 'date' ? instantAt(last) : instantOf(lastDay + DAY, zone);
  if (to <= from) throw toolError('invalid', '`to` must be later than `from`.');
  if (to - from > (mostDays + 0.5) * DAY)
    throw toolError('invalid', `That is more than ${mostDays} days. Ask for it in parts.`);
  return { from, to };
}

export const dayText = (wall: number): string =>
  `${WEEKDAYS[new Date(wall).getUTCDay()]} ${new Date(wall).toISOString().slice(0, 10)}`;

const clockText = (wall: number): string => new Date(wall).toISOString().slice(11, 16);

/** `09:00–10:00`, with the day of an end that is on a later one. */
export function hoursText({ from, to }: Span, zone: Zone): string {
  const [start, end] = [wallOf(from, zone), wallOf(to, zone)];
  if (from === to) return clockText(start);
  if (end === dayOf(start) + DAY) return `${clockText(start)}–24:00`;
  return `${clockText(start)}${dayOf(end) === dayOf(start) ? '–' : ` to ${dayText(end)} `}${clockText(end)}`;
}

export function spanText(span: Span, zone: Zone): string {
  const [start, end] = [wallOf(span.from, zone), wallOf(span.to, zone)];
  if (instantOf(dayOf(start), zone) !== span.from || instantOf(dayOf(end), zone) !== span.to)
    return `${dayText(start)} ${hoursText(span, zone)}`;
  return dayOf(end) - dayOf(start) > DAY ? `${dayText(start)} to ${dayText(end - DAY)}` : dayText(start);
}

export const whenText = (occurrence: Occurrence, zone: Zone): string =>
  occurrence.timing.start.form === 'date'
    ? `${spanText(occurrence, zone)}, all day`
    : `${dayText(wallOf(occurrence.from, zone))} ${hoursText(occurrence, zone)}`;
