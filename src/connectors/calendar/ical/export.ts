/**
 * A whole calendar in one document, as a feed gives it. It may hold ten years, of which a call wants a day. So it stays
 * as bytes, and only the events that may touch the span are read, one at a time.
 */
import { DAY } from '../../../config/duration.ts';
import { UTC, type Zone } from '../../wall-clock.ts';
import { type Component, parseCalendar } from './component.ts';
import { type Event, eventsIn, type Span } from './event.ts';
import { isOnward } from './occurrences.ts';
import { ruleFrom } from './rule.ts';
import { endOf, timingOf, type Zones, zonesOf } from './stamp.ts';
import { Unreadable } from './wall.ts';

const [BEGIN, END] = ['\nBEGIN:VEVENT', '\nEND:VEVENT'];

/** Every time is taken for UTC, which no zone is as far from as `MARGIN`. */
const ROUGH: Zones = { own: UTC, named: () => UTC };
const MARGIN = 2 * DAY;

export interface Export {
  /** Each VEVENT. */
  pieces: Buffer[];
  /** The rest: its zones, and any event that is spelled unusually. */
  root: Component;
  decode(this: void, bytes: Buffer): string;
}

/** Undefined if it has more than `most` events. */
export function splitExport(bytes: Buffer, most: number): { pieces: Buffer[]; rest: Buffer } | undefined {
  const [pieces, rest]: [Buffer[], Buffer[]] = [[], []];
  let done = 0;
  for (let at = bytes.indexOf(BEGIN); at >= 0; ) {
    const next = bytes.indexOf(BEGIN, at + 1);
    const reach = bytes.subarray(at, next >= 0 ? next : Math.max(at, bytes.lastIndexOf('\nEND:VCALENDAR')));
    const end = reach.indexOf(END);
    const piece = end >= 0 ? reach.subarray(0, end + END.length) : reach;
    // Between two events there is usually no more than the end of a line.
    if (at > done + 1) rest.push(bytes.subarray(done, at));
    if (pieces.push(piece) > most) return undefined;
    [done, at] = [at + piece.length, next];
  }
  return { pieces, rest: Buffer.concat([...rest, bytes.subarray(done)]) };
}

function mayTouch(component: Component, span: Span): boolean {
  if (component.first('RDATE') || isOnward(component)) return true;
  try {
    const { start, length } = timingOf(component, ROUGH);
    const last = component
      .all('RRULE')
      .reduce((latest, { value }) => Math.max(latest, ruleFrom(value, start).until), start.wall);
    return start.wall < span.to + MARGIN && endOf({ ...start, wall: last }, length) > span.from - MARGIN;
  } catch (error) {
    if (error instanceof Unreadable) return true;
    throw error;
  }
}

const read = (text: string): Component | undefined => parseCalendar(`BEGIN:VCALENDAR${text}`);

/** Undefined is yielded along the way, so that the caller can let others run. */
export function* eventsNear(
  { pieces, root, decode }: Export,
  span: Span,
  zone: Zone,
): Generator<Event | undefined> {
  const zones = zonesOf(root, zone);
  // What shares a UID is read together, since a part that lies far away can move or replace one that is near.
  const groups = new Map<string | Buffer, { parts: Buffer[]; isNear: boolean }>();
  for (const piece of pieces) {
    const components = read(piece.toString('latin1'))?.children ?? [];
    // A copy, as a part of a string keeps the whole of it in memory.
    const uid = Buffer.from(components[0]?.text('UID') ?? '').toString() || piece;
    const group = groups.get(uid) ?? { parts: [], isNear: false };
    group.parts.push(piece);
    group.isNear ||= components.some((component) => mayTouch(component, span));
    groups.set(uid, group);
    yield undefined;
  }
  yield* eventsIn(root, zones);
  for (const { parts, isNear } of groups.values()) {
    const group = isNear && read(decode(Buffer.concat(parts)));
    if (group) yield* eventsIn(group, zones);
  }
}
