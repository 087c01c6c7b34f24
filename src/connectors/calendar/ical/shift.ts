/** Moves or shortens a whole series, with all that names its occurrences. */
import { DAY, SECOND } from '../../../config/duration.ts';
import { dayOf } from '../../wall-clock.ts';
import { type Component, lineOf } from './component.ts';
import { datesIn, type Event, keyOf, originOf } from './event.ts';
import { Effort, expand } from './expand.ts';
import { isOnward } from './occurrences.ts';
import { partsOf, ruleFrom, ruleLine, WEEKDAYS } from './rule.ts';
import {
  instantAt,
  type Length,
  type Stamp,
  setTiming,
  stampLine,
  stampText,
  type Timing,
  timingOf,
} from './stamp.ts';
import { Unreadable } from './wall.ts';

/** In UTC, unless the series has no zone. */
const untilText = (stamp: Stamp): string =>
  stamp.form === 'local' && !stamp.tzid ? stampText(stamp) : keyOf(stamp);

/** One that had a length of its own keeps it. */
function addedLine({ start, length }: Timing, series: Timing): string {
  if (length === series.length || start.form === 'date') return stampLine('RDATE', start);
  const period = `${stampText(start)}/P${length.days}DT${length.ms / SECOND}S`;
  return lineOf('RDATE', period, { value: 'PERIOD', tzid: start.tzid });
}

const fourYearsOf = (text: string, start: Stamp): number[] => [
  ...expand(
    ruleFrom(text, start),
    start.wall,
    { from: start.wall, to: start.wall + 1461 * DAY },
    new Effort(),
  ),
];

function shiftedRule(text: string, start: Stamp, by: number): string {
  const moved = { ...start, wall: start.wall + by };
  const days = (dayOf(moved.wall) - dayOf(start.wall)) / DAY;
  const { until, frequency, interval } = ruleFrom(text, start);
  const parts = partsOf(text);
  const rewrite = (name: string, change: (value: string) => string): void => {
    const value = parts.get(name);
    if (value !== undefined) parts.set(name, value.split(',').map(change).join(','));
  };
  const turned = (day: string): string =>
    day.slice(0, -2) + WEEKDAYS.at((WEEKDAYS.indexOf(day.slice(-2)) + days) % 7);
  rewrite('BYDAY', turned);
  rewrite('BYMONTHDAY', (day) => String(Number(day) + days));
  rewrite('UNTIL', () => untilText({ ...start, wall: until + by }));
  // The weeks turn with the days, or two days of one week could land in different ones.
  if (frequency === 'WEEKLY' && interval > 1 && days % 7 !== 0)
    parts.set('WKST', turned(parts.get('WKST') ?? 'MO'));

  const line = ruleLine(parts);
  const expected = fourYearsOf(text, start).map((wall) => wall + by);
  if (expected.join() !== fourYearsOf(line.slice('RRULE:'.length), moved).join())
    throw new Unreadable(
      'no rule of its kind gives all its dates moved by that much. Cancel it from here on (`following`), and create a new series',
    );
  return line;
}

/** `by` is on the wall clock of the series. An occurrence that was given a time of its own keeps it. */
export function shiftSeries(event: Event, master: Component, by: number, length?: Length): void {
  const { zones } = event;
  const series = timingOf(master, zones);
  if (event.overrides.some(isOnward))
    throw new Unreadable(
      'its later part was changed apart from the rest. Cancel it from here on (`following`), and create a new series',
    );
  const moved = (stamp: Stamp): Stamp => ({ ...stamp, wall: stamp.wall + by });
  for (const override of event.overrides) {
    const [origin, timing] = [originOf(override, event), timingOf(override, zones)];
    override.set('RECURRENCE-ID', stampLine('RECURRENCE-ID', moved(origin)));
    if (instantAt(origin) === instantAt(timing.start) && origin.form === timing.start.form)
      setTiming(override, { start: moved(origin), length: length ?? timing.length });
  }
  const dates = (name: string): Timing[] =>
    datesIn(master, name, series, zones).map((one) => ({ ...one, start: moved(one.start) }));
  master.set('EXDATE', ...dates('EXDATE').map(({ start }) => stampLine('EXDATE', start)));
  master.set('RDATE', ...dates('RDATE').map((one) => addedLine(one, series)));
  master.set('RRULE', ...master.all('RRULE').map(({ value }) => shiftedRule(value, series.start, by)));
  setTiming(master, { start: moved(series.start), length: length ?? series.length });
}

/** Leaves the occurrences before `first`, which is in the form of the series' start. */
export function endSeries({ zones }: Event, master: Component, first: Stamp): void {
  const series = timingOf(master, zones);
  const last = { ...first, wall: first.wall - SECOND };
  const rules = master.all('RRULE').map(({ value, line }) => {
    const later = { from: first.wall, to: first.wall + 3660 * DAY };
    if (expand(ruleFrom(value, series.start), series.start.wall, later, new Effort()).next().done)
      return line;
    const parts = partsOf(value);
    parts.delete('COUNT');
    return ruleLine(parts.set('UNTIL', untilText(last)));
  });
  master.set('RRULE', ...rules);
  const kept = datesIn(master, 'RDATE', series, zones).filter(({ start }) => start.wall < first.wall);
  master.set('RDATE', ...kept.map((one) => addedLine(one, series)));
}
