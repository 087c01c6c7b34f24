/** The calendars that a call reads: those of the account, and the feeds. */

import { SECOND } from '../../config/duration.ts';
import { withDeadline } from '../../system/timing.ts';
import { toolError } from '../../tools/tool.ts';
import type { Zone } from '../wall-clock.ts';
import type { Account } from './dav/discover.ts';
import type { Stored } from './dav/store.ts';
import type { Desk } from './desk.ts';
import { readFeed } from './feed.ts';
import { parseCalendar } from './ical/component.ts';
import { type Event, eventsIn, type Span } from './ical/event.ts';
import { eventsNear } from './ical/export.ts';
import { zonesOf } from './ical/stamp.ts';
import { zoneNamed } from './moments.ts';
import { folded, named } from './names.ts';

/** A calendar that is silent must leave time to tell of the others. */
const PATIENCE_MS = 25 * SECOND;

/** With neither an event nor a flaw, it is only a place to pause. */
export interface Found {
  event?: Event;
  /** Missing if it cannot be changed. */
  id?: string;
  flaw?: string;
}

export interface Source {
  name: string;
  /** Each event is parsed when it is taken. */
  read(): Promise<Iterable<Found>>;
}

function patiently<Value>(outer: AbortSignal, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const late = toolError('transient', `The calendar did not answer in ${PATIENCE_MS / SECOND} seconds.`);
  return withDeadline({ ms: PATIENCE_MS, late, outer }, work);
}

function* foundIn(stored: Stored[], zone: Zone): Generator<Found> {
  for (const { id, text, calendar } of stored) {
    const root = parseCalendar(text);
    if (!root) yield { flaw: `An entry in ${calendar.name} is left out: it is not iCalendar.` };
    for (const event of root ? eventsIn(root, zonesOf(root, zone)) : [])
      yield { event, id: calendar.isWritable ? id : undefined };
  }
}

function* readOnly(events: Iterable<Event | undefined>): Generator<Found> {
  for (const event of events) yield { event };
}

export async function sourcesOf(
  desk: Desk,
  span: Span,
  calendar?: string,
): Promise<{ sources: Source[]; account?: Account }> {
  const { store, settings, place } = desk;
  const zone = zoneNamed(desk.timezone);
  const feeds = Object.entries(settings.feeds).map(
    ([name, address]): Source => ({
      name,
      async read() {
        const feed = await patiently(desk.signal, (signal) => readFeed(name, address, place, signal));
        return readOnly(eventsNear(feed, span, zone));
      },
    }),
  );
  if (!store) return { sources: calendar ? [named(calendar, feeds)] : feeds };
  let account: Account;
  try {
    account = await patiently(desk.signal, (signal) => store.account(signal));
  } catch (error) {
    const broken = { name: 'The account', read: () => Promise.reject(error) };
    if (!calendar) return { sources: [broken, ...feeds] };
    return { sources: [feeds.find(({ name }) => folded(name) === folded(calendar)) ?? broken] };
  }
  const calendars = account.calendars.map(
    (one): Source => ({
      name: one.name,
      read: async () =>
        foundIn(await patiently(desk.signal, (signal) => store.within(one, span, signal)), zone),
    }),
  );
  const all = [...calendars, ...feeds];
  return { account, sources: calendar ? [named(calendar, all)] : all };
}
