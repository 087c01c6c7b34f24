/** What to do about a schedule at a given moment. Pure: the clock and the stored cursor are arguments. */
import { z } from 'zod';
import { HOUR, SECOND } from '../src/config/duration.ts';
import type { Schedule } from '../src/config/schedule.ts';
import { FORMAT } from '../src/store/format.ts';

/** A clock that is further behind than this is taken to be right, and the time that it showed before to be wrong. */
const MAX_SETBACK_MS = 3 * HOUR;
const REMEMBERED_STRETCHES = 8;

export const cursorSchema = z.object({
  v: z.number(),
  signature: z.string(),
  /** Every due time up to here has its outcome. */
  through: z.number(),
  /** The latest unbroken stretches of due times that were not missed. They never come due again, whatever the clock does. */
  kept: z.array(z.object({ first: z.number(), last: z.number() })),
});

export type Cursor = z.infer<typeof cursorSchema>;

export type Due =
  { kind: 'run'; dueAt: number; lateAt: number } | { kind: 'missed'; first: number; dueAt: number };

export interface Timetable {
  schedule: Schedule;
  lateMs?: number;
}

/** The next thing to record, if any, and the cursor to store with it. */
export function settle(
  stored: Cursor | undefined,
  timetable: Timetable,
  now: number,
): { cursor: Cursor; due?: Due } {
  const { schedule } = timetable;
  const cursor = current(stored, schedule, now);
  // A clock that was wrong and is right again has leapt over stretches that were kept, and those were not missed.
  const through = Math.max(
    cursor.through,
    ...cursor.kept.flatMap(({ first, last }) => (first <= now ? last : [])),
  );
  const first = openAfter(through, cursor, schedule);
  if (first === undefined || first > now) return { cursor };

  const last = Math.max(first, schedule.upTo(now) ?? first);
  const lateAt = last + lateness(timetable, last);
  if (now >= lateAt || first < last) {
    const dueAt = now >= lateAt ? last : Math.max(first, schedule.upTo(last - 1) ?? first);
    return { due: { kind: 'missed', first, dueAt }, cursor: { ...cursor, through: dueAt } };
  }
  const unbroken = cursor.kept.find((stretch) => stretch.last === through);
  const kept = [
    ...cursor.kept.filter((stretch) => stretch !== unbroken),
    { first: unbroken?.first ?? last, last },
  ];
  return {
    due: { kind: 'run', dueAt: last, lateAt },
    cursor: { ...cursor, through: last, kept: kept.slice(-REMEMBERED_STRETCHES) },
  };
}

/** When the schedule next needs a look. */
export function nextDue(stored: Cursor | undefined, schedule: Schedule, now: number): number | undefined {
  const cursor = current(stored, schedule, now);
  return openAfter(Math.max(now, cursor.through), cursor, schedule);
}

/** How late a due time may run. The default is half its distance from the nearer neighbour, or an hour if it has none. */
export function lateness({ schedule, lateMs }: Timetable, dueAt: number): number {
  const gaps = [schedule.after(dueAt), schedule.upTo(dueAt - 1)].flatMap((at) =>
    at === undefined ? [] : Math.abs(at - dueAt),
  );
  // No timer is exact, so even `late: 0s` allows a second.
  return Math.max(SECOND, lateMs ?? (gaps.length > 0 ? Math.min(...gaps) / 2 : HOUR));
}

/** The cursor of an agent that has no schedule for now. Whichever it gets next will count as new. */
export const unscheduled = (cursor: Cursor): Cursor => ({ ...cursor, signature: '' });

/** The first due time after `at` that has not been kept. A one-off that was kept stays so if its zone is edited. */
function openAfter(at: number, cursor: Cursor, schedule: Schedule): number | undefined {
  if (schedule.once !== undefined && cursor.kept.length > 0) return undefined;
  const next = schedule.after(at);
  const within =
    next === undefined ? undefined : cursor.kept.find(({ first, last }) => first <= next && next <= last);
  return within ? openAfter(within.last, cursor, schedule) : next;
}

/** A new or edited schedule owes nothing for the past, except that a one-off always gets its outcome. */
function current(stored: Cursor | undefined, { signature, once }: Schedule, now: number): Cursor {
  const through = once === undefined ? now : 0;
  if (stored?.signature === signature)
    return stored.through - now > MAX_SETBACK_MS ? { ...stored, through } : stored;
  const kept = (stored?.kept ?? []).filter(({ last }) => once === undefined || last === once);
  return { v: FORMAT, signature, through, kept };
}
