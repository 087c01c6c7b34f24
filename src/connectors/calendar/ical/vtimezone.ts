/** A zone that a calendar spells out, read and written. */
import { DAY } from '../../../config/duration.ts';
import { parseOffset, type Zone } from '../../wall-clock.ts';
import { Component } from './component.ts';
import { Effort, expand } from './expand.ts';
import { parseRule } from './rule.ts';
import { parseWall, wallText } from './wall.ts';

const YEAR = 366 * DAY;
const YEARS_WRITTEN = 20;

interface Change {
  at: number;
  from: number;
  to: number;
}

/** Those that decide the offset in the year that ends at `end`. */
function changesOf(observance: Component, end: number, effort: Effort): Change[] {
  const [from, to] = ['TZOFFSETFROM', 'TZOFFSETTO'].map((name) => parseOffset(observance.text(name)));
  const start = parseWall(observance.text('DTSTART').trim());
  if (from === undefined || to === undefined || start === undefined) return [];
  const listed = observance.all('RDATE').flatMap(({ value }) => value.split(','));
  effort.spend(listed.length + 1);
  const ruled = observance.all('RRULE').flatMap(({ value }) => {
    const rule = parseRule(value, () => from);
    const last = Math.min(end, rule.until);
    return [...expand(rule, start, { from: last - 2 * YEAR, to: last }, effort)];
  });
  const walls = [start, ...ruled, ...listed.flatMap((text) => parseWall(text) ?? [])];
  return walls.map((wall) => ({ at: wall - from, from, to }));
}

/** Undefined if it defines no offset. */
export function readZone({ children }: Component): Zone | undefined {
  if (!children.some((observance) => parseOffset(observance.text('TZOFFSETTO')) !== undefined))
    return undefined;
  const years = new Map<number, Change[]>();
  const effort = new Effort(500_000);
  return (instant) => {
    const end = Math.ceil(instant / YEAR) * YEAR + DAY;
    const changes =
      years.get(end) ??
      children.flatMap((one) => changesOf(one, end, effort)).toSorted((a, b) => a.at - b.at);
    years.set(end, changes);
    return changes.findLast(({ at }) => at <= instant)?.to ?? changes[0]?.from ?? 0;
  };
}

const offsetText = (offset: number): string =>
  (offset < 0 ? '-' : '+') + wallText(Math.abs(offset)).slice(9, 13);

/** CalDAV wants each zone that an event names spelled out, though servers and clients go by the name if they know it. */
export function writeZone(name: string, zone: Zone, since: number): Component {
  const first = Math.floor(since / DAY) * DAY - YEAR;
  const changes: Change[] = [{ at: first, from: zone(first), to: zone(first) }];
  for (let week = first; week < first + YEARS_WRITTEN * YEAR; week += 7 * DAY) {
    let [early, late] = [week, week + 7 * DAY];
    const [from, to] = [zone(early), zone(late)];
    if (from === to) continue;
    while (late - early > 60_000) {
      const middle = early + Math.floor((late - early) / 120_000) * 60_000;
      if (zone(middle) === from) early = middle;
      else late = middle;
    }
    changes.push({ at: late, from, to });
  }
  const observances = new Map<string, Component>();
  for (const { at, from, to } of changes) {
    const offsets = [`TZOFFSETFROM:${offsetText(from)}`, `TZOFFSETTO:${offsetText(to)}`];
    const observance =
      observances.get(offsets.join()) ?? new Component(to > from ? 'DAYLIGHT' : 'STANDARD', [...offsets]);
    observance.lines.push(`${observance.first('DTSTART') ? 'RDATE' : 'DTSTART'}:${wallText(at + from)}`);
    observances.set(offsets.join(), observance);
  }
  return new Component('VTIMEZONE', [`TZID:${name}`], [...observances.values()]);
}
