/** Reads a recurrence rule (RFC 5545, 3.3.10). */
import { DAY } from '../../../config/duration.ts';
import { dayOf, UTC, wallOf, type Zone } from '../../wall-clock.ts';
import { parseWall, Unreadable } from './wall.ts';

/** In the order of `getUTCDay`. */
export const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];

const FREQUENCIES = ['SECONDLY', 'MINUTELY', 'HOURLY', 'DAILY', 'WEEKLY', 'MONTHLY', 'YEARLY'] as const;

export interface Rule {
  frequency: (typeof FREQUENCIES)[number];
  interval: number;
  count: number;
  /** A wall, in the zone of the series. */
  until: number;
  weekStart: number;
  /** An `nth` of 0 means each. */
  weekdays?: { weekday: number; nth: number }[];
  months?: number[];
  weeks?: number[];
  yearDays?: number[];
  monthDays?: number[];
  hours?: number[];
  minutes?: number[];
  seconds?: number[];
  positions?: number[];
}

export const partsOf = (text: string): Map<string, string> =>
  new Map(
    text
      .toUpperCase()
      .split(';')
      .map((part) => part.replace(/\s/g, '').split('='))
      .flatMap(([name, value]) => (name && value ? [[name, value] as const] : [])),
  );

export const ruleLine = (parts: Map<string, string>): string =>
  `RRULE:${[...parts].map((part) => part.join('=')).join(';')}`;

/** @throws Unreadable */
export function parseRule(text: string, zone: Zone): Rule {
  const parts = partsOf(text);
  const refuse = (name: string): never => {
    throw new Unreadable(`its rule of repetition has a ${name} that cannot be followed`);
  };
  const items = (name: string): string[] | undefined =>
    parts.has(name) ? [...new Set(parts.get(name)?.split(','))] : undefined;
  const numbers = (name: string, least: number, most: number): number[] | undefined => {
    const found = items(name)?.map(Number);
    if (found?.some((n) => !Number.isInteger(n) || n < least || n > most)) refuse(name);
    return found && [...new Set(found)].toSorted((a, b) => a - b);
  };
  const weekdayOf = (item: string) => {
    const [, nth = 0, day = ''] = /^([-+]?\d\d?)?(\w\w)$/.exec(item) ?? [];
    return WEEKDAYS.includes(day) ? { weekday: WEEKDAYS.indexOf(day), nth: Number(nth) } : refuse('weekday');
  };
  if ((parts.get('RSCALE') ?? 'GREGORIAN') !== 'GREGORIAN') refuse('RSCALE');
  return {
    frequency: FREQUENCIES.find((frequency) => frequency === parts.get('FREQ')) ?? refuse('FREQ'),
    interval: numbers('INTERVAL', 0, 100_000)?.[0] || 1,
    count: numbers('COUNT', -1, Infinity)?.find((count) => count > 0) ?? Infinity,
    until: untilOf(parts.get('UNTIL'), zone) ?? refuse('UNTIL'),
    weekStart: weekdayOf(parts.get('WKST') ?? 'MO').weekday,
    weekdays: items('BYDAY')?.map(weekdayOf),
    months: numbers('BYMONTH', 1, 12),
    weeks: numbers('BYWEEKNO', -53, 53),
    yearDays: numbers('BYYEARDAY', -366, 366),
    monthDays: numbers('BYMONTHDAY', -31, 31),
    hours: numbers('BYHOUR', 0, 23),
    minutes: numbers('BYMINUTE', 0, 59),
    seconds: numbers('BYSECOND', 0, 60),
    positions: numbers('BYSETPOS', -366, 366),
  };
}

/** The rule of a series with this start. @throws Unreadable */
export function ruleFrom(text: string, { form, zone }: { form: string; zone: Zone }): Rule {
  if (form !== 'date') return parseRule(text, zone);
  // Some writers give the last day as the instant of its local midnight, which east of UTC is on the day before.
  const rule = parseRule(text, (until) => {
    const local = wallOf(until, zone);
    return local === dayOf(local) ? zone(until) : UTC(until);
  });
  return { ...rule, hours: undefined, minutes: undefined, seconds: undefined };
}

function untilOf(text: string | undefined, zone: Zone): number | undefined {
  if (text === undefined) return Infinity;
  const wall = parseWall(text.replace(/Z$/, ''));
  if (wall === undefined) return undefined;
  if (!text.includes('T')) return wall + DAY - 1000;
  return text.endsWith('Z') ? wallOf(wall, zone) : wall;
}
