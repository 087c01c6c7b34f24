/** What to do about a schedule at a given moment. Pure: the clock and the stored cursor are arguments. */
import { z } from 'zod';
import { HOUR, SECOND } from '../src/config/duration.ts';
import type { Schedule } from '../src/config/schedule.ts';
import { FORMAT } from '../src/store/format.ts';

/** A clock that is further behind than this is taken to be right, and the time that it showed before to be wrong. */
const MAX_SETBACK_MS = 3 * HOUR;
const REMEMBERED = 16;

export const cursorSchema = z.object({
  v: z.number(),
  signature: z.string(),
  /** Every due time up to here has its outcome. */
  through: z.number(),
  /** The due times that were settled last. They never come due again, wherever the clock wanders. */
  settled: z.array(z.number()),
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
  const through = Math.max(cursor.through, ...cursor.settled.filter((at) => at <= now));
  const first = schedule.after(through);
  if (first === undefined || first > now) return { cursor };

  const last = Math.max(first, schedule.upTo(now) ?? first);
  const lateAt = last + lateness(timetable, last);
  const record = (due: Due) => ({
    due,
    cursor: { ...cursor, through: due.dueAt, settled: [...cursor.settled, due.dueAt].slice(-REMEMBERED) },
  });
  if (now >= lateAt) return record({ kind: 'missed', first, dueAt: last });
  if (first === last) return record({ kind: 'run', dueAt: last, lateAt });
  return record({ kind: 'missed', first, dueAt: Math.max(first, schedule.upTo(last - 1) ?? first) });
}

/** When the schedule next needs a look. */
export const nextDue = (stored: Cursor | undefined, schedule: Schedule, now: number): number | undefined =>
  schedule.after(Math.max(now, current(stored, schedule, now).through));

/** How late a due time may run. The default is half its distance from the nearer neighbour, or an hour if it has none. */
export function lateness({ schedule, lateMs }: Timetable, dueAt: number): number {
  const gaps = [schedule.after(dueAt), schedule.upTo(dueAt - 1)].flatMap((at) =>
    at === undefined ? [] : Math.abs(at - dueAt),
  );
  // No timer is exact, so even `late: 0s` allows a second.
  return Math.max(SECOND, lateMs ?? (gaps.length > 0 ? Math.min(...gaps) / 2 : HOUR));
}

/** A new or edited schedule owes nothing for the past, except that a one-off always gets its outcome. */
function current(stored: Cursor | undefined, { signature, once }: Schedule, now: number): Cursor {
  if (stored?.signature === signature)
    return stored.through - now > MAX_SETBACK_MS ? { ...stored, through: now } : stored;
  const settled = (stored?.settled ?? []).filter((at) => once === undefined || at === once);
  return { v: FORMAT, signature, through: once === undefined ? now : Math.min(now, once - 1), settled };
}
