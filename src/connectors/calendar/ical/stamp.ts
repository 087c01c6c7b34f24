/** The dates and times in an event, with the zone that each means. */
import { DAY } from '../../../config/duration.ts';
import { oneLine } from '../../../system/text.ts';
import { instantOf, namedZone, parseOffset, UTC, wallOf, type Zone } from '../../wall-clock.ts';
import { type Component, lineOf, type Property, paramOf } from './component.ts';
import { readZone } from './vtimezone.ts';
import { parseWall, Unreadable, wallText } from './wall.ts';
import { WINDOWS_ZONES } from './windows-zones.ts';

export interface Stamp {
  wall: number;
  /** For a date, and for a time with no zone, the reader's. */
  zone: Zone;
  form: 'date' | 'utc' | 'local';
  tzid?: string;
}

/** The zones of one document, for one reader. */
export interface Zones {
  own: Zone;
  named(tzid: string): Zone | undefined;
}

export function zonesOf(root: Component, own: Zone): Zones {
  const spelled = new Map(
    root.children.filter(({ name }) => name === 'VTIMEZONE').map((zone) => [zone.text('TZID'), zone]),
  );
  const found = new Map<string, Zone | undefined>();
  return {
    own,
    named(tzid) {
      if (!found.has(tzid)) found.set(tzid, findZone(tzid.trim().slice(-200), spelled.get(tzid)));
      return found.get(tzid);
    },
  };
}

/** A full IANA name goes over the document's own account of it, which is often out of date or cut short. */
function findZone(tzid: string, spelled: Component | undefined): Zone | undefined {
  const path = tzid.split('/');
  const iana =
    path.length > 1
      ? (namedZone(path.slice(-3).join('/')) ?? namedZone(path.slice(-2).join('/')))
      : undefined;
  const windows = tzid.toLowerCase().replace(/ (standard|daylight) time/, '');
  const offset = parseOffset(/^(?:UTC|GMT)(.+)$/i.exec(tzid)?.[1] ?? '');
  return (
    iana ??
    (spelled && readZone(spelled)) ??
    (offset === undefined ? undefined : () => offset) ??
    namedZone(
      tzid.toUpperCase() !== 'GMT' && Object.hasOwn(WINDOWS_ZONES, windows)
        ? `${WINDOWS_ZONES[windows]}`
        : tzid,
    )
  );
}

/** @throws Unreadable */
export function readStamp(property: Property, zones: Zones, written = property.value): Stamp {
  const text = written.trim().toUpperCase();
  const wall = parseWall(text.replace(/Z$/, ''));
  if (wall === undefined) throw new Unreadable(`"${oneLine(text, 40)}" is not a date`);
  if (text.length <= 10) return { wall, zone: zones.own, form: 'date' };
  if (text.endsWith('Z')) return { wall, zone: UTC, form: 'utc' };
  const tzid = paramOf(property, 'tzid') || undefined;
  const zone = tzid === undefined ? zones.own : zones.named(tzid);
  if (!zone)
    throw new Unreadable(`it begins or ends at ${text} in "${oneLine(tzid ?? '', 60)}", an unknown zone`);
  return { wall, zone, form: 'local', tzid };
}

export const instantAt = ({ wall, zone }: Stamp): number => instantOf(wall, zone);

/** Another instant, written as `like` is. In the second pass of a repeated hour only UTC can say it. */
export function stampAt(instant: number, like: Stamp): Stamp {
  const stamp = { ...like, wall: wallOf(instant, like.zone) };
  return like.form === 'date' || instantAt(stamp) === instant
    ? stamp
    : { wall: instant, zone: UTC, form: 'utc' };
}

export const stampText = ({ wall, form }: Stamp): string =>
  wallText(wall, form === 'date') + (form === 'utc' ? 'Z' : '');

export const stampLine = (name: string, stamp: Stamp, params: Property['params'] = {}): string =>
  lineOf(name, stampText(stamp), {
    ...params,
    ...(stamp.form === 'date' ? { value: 'DATE' } : { tzid: stamp.tzid }),
  });

/** Days follow the wall clock, and the rest does not. */
export interface Length {
  days: number;
  ms: number;
}

export function parseLength(text: string): Length | undefined {
  const parts =
    /^\+?P(?:(\d{1,4})W)?(?:(\d{1,5})D)?(?:T(?:(\d{1,6})H)?(?:(\d{1,8})M)?(?:(\d{1,9})S)?)?$/i.exec(
      text.trim(),
    );
  if (!parts) return undefined;
  const [weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0] = parts
    .slice(1)
    .map((n) => Number(n ?? 0));
  return { days: weeks * 7 + days, ms: (hours * 3600 + minutes * 60 + seconds) * 1000 };
}

export const endOf = (start: Stamp, { days, ms }: Length): number =>
  instantOf(start.wall + days * DAY, start.zone) + ms;

export const lengthBetween = (start: Stamp, end: Stamp): Length =>
  start.form === 'date'
    ? { days: Math.max(1, Math.round((end.wall - start.wall) / DAY)), ms: 0 }
    : { days: 0, ms: Math.max(0, instantAt(end) - instantAt(start)) };

export interface Timing {
  start: Stamp;
  length: Length;
}

/** @throws Unreadable */
export function timingOf(event: Component, zones: Zones): Timing {
  const [begins, ends] = [event.first('DTSTART') ?? event.first('RECURRENCE-ID'), event.first('DTEND')];
  if (!begins) throw new Unreadable('it has no start');
  const start = readStamp(begins, zones);
  if (ends) return { start, length: lengthBetween(start, readStamp(ends, { ...zones, own: start.zone })) };
  const { days, ms } = parseLength(event.text('DURATION')) ?? { days: 0, ms: 0 };
  const length =
    start.form === 'date' ? { days: Math.max(1, days + Math.round(ms / DAY)), ms: 0 } : { days, ms };
  return { start, length };
}

export function setTiming(event: Component, { start, length }: Timing): void {
  event.set('DURATION');
  event.set('DTSTART', stampLine('DTSTART', start));
  const end = endOf(start, length);
  // An end must be later than its start, and an event with none takes no time.
  event.set('DTEND', ...(end > instantAt(start) ? [stampLine('DTEND', stampAt(end, start))] : []));
}
