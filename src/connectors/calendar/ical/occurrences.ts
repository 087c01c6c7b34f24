/** A series with its changes put in: those to one occurrence, and those from one occurrence on. */
import { DAY } from '../../../config/duration.ts';
import { dayOf } from '../../wall-clock.ts';
import { type Component, paramOf } from './component.ts';
import {
  changedIn,
  type Event,
  inSeries,
  type Occurrence,
  occurrenceOf,
  plannedIn,
  repeats,
  type Span,
} from './event.ts';
import { Effort } from './expand.ts';
import { instantAt, timingOf } from './stamp.ts';
import { parseWall } from './wall.ts';

/** How far the next occurrence is looked for: first near by, as a frequent series could not be followed for years. */
const DAYS_AHEAD = [2, 40, 3660];

/** The change holds for the later occurrences too, except those with a change of their own (RFC 5545, 3.8.4.4). */
export function isOnward(component: Component): boolean {
  const named = component.first('RECURRENCE-ID');
  return named !== undefined && paramOf(named, 'range').toUpperCase() === 'THISANDFUTURE';
}

/** The latest first. */
const onwardAmong = (changed: Map<string, Occurrence>): Occurrence[] =>
  [...changed.values()]
    .filter(({ component }) => isOnward(component))
    .toSorted((a, b) => b.origin.wall - a.origin.wall);

/** It moves as far on the series' wall clock as the last onward change before it did, and takes all else from that. */
function following(onward: Occurrence[], planned: Occurrence): Occurrence {
  const { origin, key } = planned;
  const change = onward.find((one) => one.origin.wall < origin.wall);
  if (!change) return planned;
  const { start: given, length } = change.timing;
  const first = given.form === 'date' || origin.form === 'date' ? given : inSeries(given, origin);
  const wall =
    first.wall +
    (given.form === 'date'
      ? dayOf(origin.wall) - dayOf(change.origin.wall)
      : origin.wall - change.origin.wall);
  return { ...occurrenceOf(change.component, { start: { ...first, wall }, length }, key), origin };
}

/** Those with no change of their own that were first planned near the span. */
function unchangedIn(
  { master, zones }: Event,
  changed: Map<string, Occurrence>,
  span: Span,
  effort: Effort,
): Occurrence[] {
  const onward = onwardAmong(changed);
  return (master ? [...plannedIn(master, zones, span, effort)] : [])
    .filter(({ key = '' }) => !changed.has(key))
    .map((planned) => following(onward, planned));
}

const overlaps = ({ from, to }: Span, span: Span): boolean =>
  from < span.to && (to > span.from || from >= span.from);

/** In no order. @throws Unreadable */
export function occurrencesIn(event: Event, span: Span, effort: Effort): Occurrence[] {
  const { master, zones } = event;
  const changed = changedIn(event);
  if (master && !repeats(event) && changed.size === 0)
    return [occurrenceOf(master, timingOf(master, zones))].filter((one) => overlaps(one, span));
  // An onward change can bring into the span what was planned far from it.
  const planned = onwardAmong(changed).reduce(
    (wide, { origin, from, to }) => ({
      from: Math.min(wide.from, span.from - (to - instantAt(origin))),
      to: Math.max(wide.to, span.to - (from - instantAt(origin))),
    }),
    span,
  );
  return [...changed.values(), ...unchangedIn(event, changed, planned, effort)].filter((one) =>
    overlaps(one, span),
  );
}

/** With no key, the first. @throws Unreadable */
export function occurrenceNamed(event: Event, key: string | undefined): Occurrence | undefined {
  const { master, zones } = event;
  const changed = changedIn(event);
  if (key === undefined)
    return master ? occurrenceOf(master, timingOf(master, zones)) : [...changed.values()][0];
  const at = parseWall(key.replace('Z', ''));
  if (changed.has(key) || at === undefined) return changed.get(key);
  const near = { from: at - DAY, to: at + DAY };
  return unchangedIn(event, changed, near, new Effort()).find((one) => one.key === key);
}

/** The next occurrence that takes its form from this onward change. @throws Unreadable */
export function heirOf(event: Event, { component, origin }: Occurrence): Occurrence | undefined {
  const [changed, from] = [changedIn(event), instantAt(origin)];
  for (const days of DAYS_AHEAD) {
    const [next] = unchangedIn(event, changed, { from, to: from + days * DAY }, new Effort())
      .filter((one) => one.origin.wall > origin.wall)
      .toSorted((a, b) => a.origin.wall - b.origin.wall);
    if (next) return next.component === component ? next : undefined;
  }
  return undefined;
}
