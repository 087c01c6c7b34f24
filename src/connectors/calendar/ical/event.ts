/** An event is all that shares one UID: the series, and the occurrences of it that were changed. */
import { DAY } from '../../../config/duration.ts';
import { dayOf, wallOf } from '../../wall-clock.ts';
import type { Component } from './component.ts';
import { type Effort, expand } from './expand.ts';
import { ruleFrom } from './rule.ts';
import {
  endOf,
  instantAt,
  lengthBetween,
  parseLength,
  readStamp,
  type Stamp,
  type Timing,
  timingOf,
  type Zones,
} from './stamp.ts';
import { Unreadable, wallText } from './wall.ts';

/** Finding an occurrence's instants costs about as much as trying this many days. */
const STEPS_EACH = 25;
const MAX_DATES = 10_000;

export interface Event {
  zones: Zones;
  /** Missing for a guest who was invited to single occurrences. */
  master?: Component;
  overrides: Component[];
}

export interface Span {
  from: number;
  to: number;
}

export interface Occurrence extends Span {
  component: Component;
  timing: Timing;
  /** Which one of a series it is, by the time that it first had. */
  key?: string;
  /** That time, in the form of the series' start. */
  origin: Stamp;
}

export const sequenceOf = (component: Component): number =>
  Math.max(0, Number.parseInt(component.text('SEQUENCE'), 10) || 0);

export const componentsOf = ({ master, overrides }: Event): Component[] =>
  master ? [master, ...overrides] : overrides;

export const repeats = ({ master }: Event): boolean =>
  Boolean(master?.first('RRULE') ?? master?.first('RDATE'));

export function eventsIn(root: Component, zones: Zones): Event[] {
  const events: Event[] = [];
  const byUid = new Map<string, Event>();
  for (const component of root.children.filter(({ name }) => name === 'VEVENT')) {
    const [uid, isOverride] = [component.text('UID'), component.first('RECURRENCE-ID') !== undefined];
    let event = byUid.get(uid);
    const rival = isOverride ? undefined : event?.master;
    // Some feeds give all their events one UID, or none. Only a SEQUENCE shows that one replaces another.
    if (!event || (rival && (uid === '' || sequenceOf(rival) === sequenceOf(component)))) {
      event = { zones, overrides: [] };
      events.push(event);
      byUid.set(uid, event);
    }
    if (isOverride) event.overrides.push(component);
    else if (!event.master || sequenceOf(component) > sequenceOf(event.master)) event.master = component;
  }
  return events;
}

/** A stamp that names an occurrence, in the form of its series' start. Clients mix dates, times and zones here. */
export function inSeries(stamp: Stamp, start: Stamp): Stamp {
  if (start.form === 'date')
    return { ...start, wall: dayOf(stamp.wall + (stamp.form === 'utc' ? DAY / 2 : 0)) };
  if (stamp.form === 'date') return { ...start, wall: stamp.wall + start.wall - dayOf(start.wall) };
  return { ...start, wall: stamp.zone === start.zone ? stamp.wall : wallOf(instantAt(stamp), start.zone) };
}

export const keyOf = (stamp: Stamp): string =>
  stamp.form === 'date' ? wallText(stamp.wall, true) : `${wallText(instantAt(stamp))}Z`;

/** The occurrences that an EXDATE, RDATE or RECURRENCE-ID names. A period brings its own length. */
export function datesIn(component: Component, name: string, series: Timing, zones: Zones): Timing[] {
  const around = { ...zones, own: series.start.zone };
  const written = component
    .all(name)
    .flatMap((property) => property.value.split(',').map((text) => ({ property, text: text.trim() })))
    .filter(({ text }) => text !== '');
  if (written.length > MAX_DATES) throw new Unreadable(`it lists more than ${MAX_DATES} dates`);
  return written.map(({ property, text }) => {
    const [begins = '', ends] = text.split('/');
    const start = inSeries(readStamp(property, around, begins), series.start);
    if (ends === undefined) return { start, length: series.length };
    return { start, length: parseLength(ends) ?? lengthBetween(start, readStamp(property, around, ends)) };
  });
}

/** The time that a changed occurrence had at first. */
export function originOf(override: Component, { master, zones }: Event): Stamp {
  const [named] = master ? datesIn(override, 'RECURRENCE-ID', timingOf(master, zones), zones) : [];
  const property = override.first('RECURRENCE-ID');
  return named?.start ?? (property ? readStamp(property, zones) : timingOf(override, zones).start);
}

export const occurrenceOf = (component: Component, timing: Timing, key?: string): Occurrence => ({
  component,
  timing,
  key,
  origin: timing.start,
  from: instantAt(timing.start),
  to: endOf(timing.start, timing.length),
});

/** Those that the series itself gives near the span, less those that were removed. */
export function* plannedIn(
  master: Component,
  zones: Zones,
  span: Span,
  effort: Effort,
): Generator<Occurrence> {
  const series = timingOf(master, zones);
  const { start, length } = series;
  const seen = new Set(datesIn(master, 'EXDATE', series, zones).map((removed) => keyOf(removed.start)));
  const near = { from: span.from - (length.days + 1) * DAY - length.ms, to: span.to + DAY };
  function* timings(): Generator<Timing> {
    yield series;
    yield* datesIn(master, 'RDATE', series, zones).filter((added) => added.start.wall <= near.to);
    for (const { value } of master.all('RRULE')) {
      const rule = ruleFrom(value, start);
      for (const wall of expand(rule, start.wall, near, effort)) yield { start: { ...start, wall }, length };
    }
  }
  for (const timing of timings()) {
    // Each occurrence's lines are read again for its guests and its status.
    effort.spend(STEPS_EACH + master.lines.length / 4);
    const key = keyOf(timing.start);
    if (!seen.has(key)) yield occurrenceOf(master, timing, key);
    seen.add(key);
  }
}

/** The latest word on each occurrence that was changed, by its key. */
export function changedIn(event: Event): Map<string, Occurrence> {
  const latestLast = event.overrides.toSorted((a, b) => sequenceOf(a) - sequenceOf(b));
  return new Map(
    latestLast.map((override) => {
      const origin = originOf(override, event);
      const key = keyOf(origin);
      return [key, { ...occurrenceOf(override, timingOf(override, event.zones), key), origin }];
    }),
  );
}
