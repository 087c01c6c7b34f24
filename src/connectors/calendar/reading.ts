/** `calendar_list`, `calendar_search` and `calendar_free_time` */
import type { z } from 'zod';
import { DAY, formatDuration, HOUR, MINUTE } from '../../config/duration.ts';
import { localDay } from '../../system/clock.ts';
import { count } from '../../system/text.ts';
import { toolError } from '../../tools/tool.ts';
import { dayOf, instantOf, wallOf } from '../wall-clock.ts';
import { type Agenda, agendaOf, type Entry } from './agenda.ts';
import type { Desk } from './desk.ts';
import type { Component } from './ical/component.ts';
import type { Event, Span } from './ical/event.ts';
import { guestsOf, organisersOf, ownAnswer } from './ical/people.ts';
import type { freeTimeInput, listInput, searchInput } from './inputs.ts';
import { dayText, hoursText, readMoment, readSpan, spanText, zoneNamed } from './moments.ts';
import { folded } from './names.ts';
import { BRIEF, describe, FULL, isTransparent, titleOf, warningsOf } from './wording.ts';

const MAX_DAYS = { list: 366, search: 3660, free: 92 };
const MAX_LISTED = 200;
const MAX_FOUND = 50;
/** So few are shown with all their notes and guests. */
const FEW = 3;

const heading = (span: Span, { calendars }: Agenda, { timezone }: Desk): string =>
  `${spanText(span, zoneNamed(timezone))} (${timezone}), in ${calendars.join(', ')}`;

function linesOf(entries: Entry[], { own, calendars }: Agenda, { timezone }: Desk, most = BRIEF): string[] {
  return entries.map((entry) => {
    const shown = { ...entry, calendar: calendars.length > 1 ? entry.calendar : undefined };
    return `[${entry.id ?? 'read-only'}] ${describe(shown, { zone: zoneNamed(timezone), own }, most)}`;
  });
}

const today = ({ place, timezone }: Desk): string => localDay(place.clock(), timezone);

export async function list({ from, to, calendar }: z.output<typeof listInput>, desk: Desk): Promise<string> {
  const span = readSpan({ from: from || today(desk), to }, desk.timezone, MAX_DAYS.list);
  const agenda = await agendaOf({ span, calendar }, desk);
  const { entries } = agenda;
  const next = entries[MAX_LISTED];
  return [
    `${count(entries.length, 'event')}, ${heading(span, agenda, desk)}.`,
    ...warningsOf(agenda),
    ...linesOf(entries.slice(0, MAX_LISTED), agenda, desk),
    ...(next
      ? [`The first ${MAX_LISTED} are shown. For the rest, ask from ${localDay(next.from, desk.timezone)}.`]
      : []),
  ].join('\n');
}

function searchable(component: Component): string {
  const people = [...organisersOf(component), ...guestsOf(component)].flatMap(({ name, label }) => [
    name,
    label,
  ]);
  return folded(
    [...['SUMMARY', 'LOCATION', 'DESCRIPTION'].map((name) => component.text(name)), ...people].join('\n'),
  );
}

export async function search(
  { query, from, to, calendar }: z.output<typeof searchInput>,
  desk: Desk,
): Promise<string> {
  const { timezone, place } = desk;
  const now = place.clock();
  const [first = now, last = now] = [from, to].map((text) =>
    text ? readMoment(text, timezone).wall : undefined,
  );
  const span = readSpan(
    {
      from: from || localDay(Math.min(now, last) - 90 * DAY, timezone),
      to: to || localDay(Math.max(now, first) + 365 * DAY, timezone),
    },
    timezone,
    MAX_DAYS.search,
  );
  const words = folded(query).split(/[\s"]+/);
  const verdicts = new WeakMap<Component, boolean>();
  const matches = (component: Component): boolean => {
    if (!verdicts.has(component)) {
      const text = searchable(component);
      verdicts.set(
        component,
        words.every((word) => text.includes(word)),
      );
    }
    return verdicts.get(component) === true;
  };
  const agenda = await agendaOf({ span, calendar, matches }, desk);
  const nearest = new Map<Event, Entry>();
  for (const entry of agenda.entries)
    if ((nearest.get(entry.event)?.to ?? now) <= now) nearest.set(entry.event, entry);
  const shown = [...nearest.values()]
    .toSorted((a, b) => Math.abs(a.from - now) - Math.abs(b.from - now))
    .slice(0, MAX_FOUND)
    .toSorted((a, b) => a.from - b.from);
  return [
    `${count(nearest.size, 'event')} found, ${heading(span, agenda, desk)}.`,
    ...warningsOf(agenda),
    ...linesOf(shown, agenda, desk, shown.length > FEW ? BRIEF : FULL),
    ...(agenda.entries.length > nearest.size
      ? ['A repeating event is shown once: its next time, or else its last. calendar_list has the others.']
      : []),
    ...(nearest.size > MAX_FOUND
      ? [`The ${MAX_FOUND} nearest to now are shown. Add words, or narrow the dates.`]
      : []),
  ].join('\n');
}

/** `busy` is in order of start. */
function gapsIn(window: Span, busy: Span[]): Span[] {
  const gaps: Span[] = [];
  let { from } = window;
  for (const taken of busy.filter((one) => one.from < window.to)) {
    if (taken.from > from) gaps.push({ from, to: taken.from });
    from = Math.max(from, taken.to);
  }
  return [...gaps, { from, to: window.to }];
}

const sinceMidnight = (time: string): number =>
  Number(time.slice(0, -3)) * HOUR + Number(time.slice(-2)) * MINUTE;

export async function freeTime(args: z.output<typeof freeTimeInput>, desk: Desk): Promise<string> {
  const { from, to, calendar, minutes, dayStart, dayEnd } = args;
  const [opens, closes] = [sinceMidnight(dayStart), sinceMidnight(dayEnd)];
  if (closes <= opens) throw toolError('invalid', '`dayEnd` must be later than `dayStart`.');
  const zone = zoneNamed(desk.timezone);
  const span = readSpan({ from: from || today(desk), to }, desk.timezone, MAX_DAYS.free);
  const agenda = await agendaOf({ span, calendar }, desk);
  const busy = agenda.entries.filter(
    (entry) =>
      entry.to > entry.from &&
      !isTransparent(entry.component) &&
      ownAnswer(entry.component, agenda.own) !== 'DECLINED',
  );
  const now = Math.ceil(desk.place.clock() / MINUTE) * MINUTE;
  // Who asks about 19:00 to 22:00 does not mean "within office hours".
  const isWithinDay = [from, to].every((text) => (text?.length ?? 0) > 10) && span.to - span.from < DAY;
  const lines: string[] = [];
  for (let day = dayOf(wallOf(span.from, zone)); instantOf(day, zone) < span.to; day += DAY) {
    const window = {
      from: Math.max(instantOf(day + (isWithinDay ? 0 : opens), zone), span.from, now),
      to: Math.min(instantOf(day + (isWithinDay ? DAY : closes), zone), span.to),
    };
    const gaps = gapsIn(window, busy).filter((gap) => gap.to - gap.from >= minutes * MINUTE);
    const allDay = busy.find(
      (one) => one.timing.start.form === 'date' && one.from <= window.from && one.to >= window.to,
    );
    const why = window.to <= now ? ' (past)' : allDay ? ` (all day: ${titleOf(allDay.component)})` : '';
    lines.push(`${dayText(day)}: ${gaps.map((gap) => hoursText(gap, zone)).join(', ') || `none${why}`}`);
  }
  const hours = isWithinDay ? '' : ` between ${dayStart} and ${dayEnd}`;
  return [
    `Free for ${formatDuration(minutes * MINUTE)} or more${hours}, ${heading(span, agenda, desk)}.`,
    ...warningsOf(agenda),
    ...lines,
  ].join('\n');
}
