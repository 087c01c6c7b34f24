/**
 * The times that a rule gives. Anyone can send an invitation, and ical.js's iterator cannot be stopped within a step,
 * nor told where to begin. Here each day and time that is tried is paid for.
 */
import { DAY, HOUR, MINUTE, SECOND } from '../../../config/duration.ts';
import { dayOf } from '../../wall-clock.ts';
import type { Rule } from './rule.ts';
import { Unreadable } from './wall.ts';

const WEEK = 7 * DAY;
const LENGTHS = { SECONDLY: SECOND, MINUTELY: MINUTE, HOURLY: HOUR, DAILY: DAY, WEEKLY: WEEK };

export class Effort {
  readonly #most: number;
  spent = 0;

  constructor(steps = 100_000) {
    this.#most = steps;
  }

  spend(steps: number): void {
    this.spent += steps;
    if (this.spent > this.#most)
      throw new Unreadable('it repeats too often, or by too intricate a rule, to be worked out');
  }
}

const weekOf = (wall: number, weekStart: number): number =>
  dayOf(wall) - ((new Date(wall).getUTCDay() - weekStart + 7) % 7) * DAY;

/** The years, months, weeks and so on, numbered from the one that holds `start`. */
function periodsOf({ frequency, weekStart }: Rule, start: number) {
  if (frequency === 'YEARLY' || frequency === 'MONTHLY') {
    const months = frequency === 'YEARLY' ? 12 : 1;
    const number = (wall: number): number =>
      Math.floor((new Date(wall).getUTCFullYear() * 12 + new Date(wall).getUTCMonth()) / months);
    return {
      length: Infinity,
      begin: (index: number) => new Date(0).setUTCFullYear(0, (number(start) + index) * months),
      indexOf: (wall: number) => number(wall) - number(start),
    };
  }
  const length = LENGTHS[frequency];
  const first = frequency === 'WEEKLY' ? weekOf(start, weekStart) : Math.floor(start / length) * length;
  return {
    length,
    begin: (index: number) => first + index * length,
    indexOf: (wall: number) => Math.floor((wall - first) / length),
  };
}

/** What a rule leaves open is as on its first day. */
function completed(rule: Rule, start: Date): Rule {
  const { frequency, weekdays, monthDays, yearDays, weeks, months } = rule;
  if (weekdays || monthDays || yearDays) return rule;
  if (frequency === 'WEEKLY' || weeks) return { ...rule, weekdays: [{ weekday: start.getUTCDay(), nth: 0 }] };
  const onItsDay = { ...rule, monthDays: [start.getUTCDate()] };
  if (frequency === 'YEARLY') return { ...onItsDay, months: months ?? [start.getUTCMonth() + 1] };
  return frequency === 'MONTHLY' ? onItsDay : rule;
}

/** Which unit of a stretch a day is in, counted from its beginning (1, 2…) and from its end (-1, -2…). */
const placesIn = (day: number, from: number, to: number, unit: number): number[] => [
  Math.floor((day - from) / unit) + 1,
  -Math.ceil((to - day) / unit),
];

function fallsOn(day: number, rule: Rule): boolean {
  const date = new Date(day);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  if (rule.months && !rule.months.includes(month + 1)) return false;
  const inMonth = (unit: number) => placesIn(day, Date.UTC(year, month), Date.UTC(year, month + 1), unit);
  const inYear = (unit: number) => placesIn(day, Date.UTC(year, 0), Date.UTC(year + 1, 0), unit);
  const has = (list: number[], places: number[]): boolean => places.some((place) => list.includes(place));
  if (rule.monthDays && !has(rule.monthDays, inMonth(DAY))) return false;
  if (rule.yearDays && !has(rule.yearDays, inYear(DAY))) return false;
  if (rule.weeks) {
    // A week belongs to the year of its fourth day.
    const middle = weekOf(day, rule.weekStart) + 3 * DAY;
    const its = new Date(middle).getUTCFullYear();
    if (!has(rule.weeks, placesIn(middle, Date.UTC(its, 0), Date.UTC(its + 1, 0), WEEK))) return false;
  }
  const within = rule.frequency === 'YEARLY' && !rule.months ? inYear : inMonth;
  return (
    rule.weekdays?.some(
      ({ weekday, nth }) => weekday === date.getUTCDay() && (nth === 0 || within(WEEK).includes(nth)),
    ) ?? true
  );
}

/** A unit that is shorter than the period multiplies its times. Any other only filters them. */
function timesIn(
  period: { begin: number; length: number },
  rule: Rule,
  start: number,
  effort: Effort,
): number[] {
  const units = [
    [HOUR, 24, rule.hours],
    [MINUTE, 60, rule.minutes],
    [SECOND, 60, rule.seconds],
  ] as const;
  return units.reduce(
    (times, [unit, many, listed]) => {
      const at = (wall: number): number => Math.floor((wall - dayOf(wall)) / unit) % many;
      if (unit >= period.length) return !listed || listed.includes(at(period.begin)) ? times : [];
      if (listed) effort.spend(times.length * listed.length);
      return times.flatMap((time) => (listed ?? [at(start)]).map((n) => time + n * unit));
    },
    [period.begin - dayOf(period.begin)],
  );
}

/** What the rule gives in one period, in order. */
function wallsIn(
  period: { begin: number; end: number; length: number },
  rule: Rule,
  start: number,
  effort: Effort,
): number[] {
  const { positions } = rule;
  const times = timesIn(period, rule, start, effort);
  const walls: number[] = [];
  for (let day = dayOf(period.begin); day < period.end && times.length > 0; day += DAY) {
    effort.spend(times.length);
    if (fallsOn(day, rule)) for (const time of times) walls.push(day + time);
    if (period.length < DAY) break;
  }
  effort.spend(1 + (positions?.length ?? 0));
  const picked = positions?.flatMap((place) => walls.at(place > 0 ? place - 1 : place) ?? []);
  return picked ? [...new Set(picked)].toSorted((a, b) => a - b) : walls;
}

export function givesItsStart(given: Rule, start: number): boolean {
  const rule = completed(given, new Date(start));
  const { begin, length } = periodsOf(rule, start);
  return wallsIn({ begin: begin(0), end: begin(1), length }, rule, start, new Effort()).includes(start);
}

/** The walls from `from` to `to`, in order. `start` is the first of the series, whether or not the rule gives it. */
export function* expand(
  given: Rule,
  start: number,
  { from, to }: { from: number; to: number },
  effort: Effort,
): Generator<number> {
  const rule = completed(given, new Date(start));
  const { interval } = rule;
  const { begin, indexOf, length } = periodsOf(rule, start);
  const last = Math.min(to, rule.until);
  if (start >= from && start <= to) yield start;
  let left = rule.count - 1;
  // Only a series that is counted has to be followed from its beginning.
  const skipped = left === Infinity ? Math.max(0, Math.floor(indexOf(from) / interval) * interval) : 0;
  for (let index = skipped; left > 0 && begin(index) <= last; index += interval) {
    for (const wall of wallsIn({ begin: begin(index), end: begin(index + 1), length }, rule, start, effort)) {
      if (wall <= start) continue;
      if (wall > last || left-- <= 0) return;
      if (wall >= from) yield wall;
    }
  }
}
