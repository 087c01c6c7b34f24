/** `calendar_move` */
import type { z } from 'zod';
import { toolError } from '../../tools/tool.ts';
import { dayOf, instantOf, UTC, wallOf } from '../wall-clock.ts';
import { readLength } from './fields.ts';
import { componentsOf, inSeries, keyOf, type Occurrence, occurrenceOf, repeats } from './ical/event.ts';
import { isInvitation } from './ical/people.ts';
import { shiftSeries } from './ical/shift.ts';
import { instantAt, setTiming, stampAt, type Timing } from './ical/stamp.ts';
import type { moveInput } from './inputs.ts';
import { readTime, whenText, zoneNamed } from './moments.ts';
import type { Plan, Writer } from './plan.ts';
import { planEdit, singledOut, type Target } from './target.ts';
import { titleOf } from './wording.ts';

type Move = z.output<typeof moveInput>;

/** It stays in the zone that it has. */
function timingAfter({ timing, from }: Occurrence, args: Move, own: string): Timing {
  const timezone = args.timezone || own;
  const given = readTime(args.start, timezone);
  const wasAllDay = timing.start.form === 'date';
  const timeOfDay = wallOf(from, given.zone) - dayOf(wallOf(from, given.zone));
  const instant = given.form === 'date' ? instantOf(given.wall + timeOfDay, given.zone) : instantAt(given);
  const start =
    wasAllDay && given.form === 'date'
      ? { ...timing.start, wall: given.wall }
      : stampAt(instant, wasAllDay ? { wall: 0, zone: UTC, form: 'utc' } : timing.start);
  const keepsLength = !args.end && wasAllDay === (start.form === 'date');
  return {
    start,
    length: keepsLength
      ? timing.length
      : readLength(start.form === 'date' ? given : start, args.end, timezone),
  };
}

/** Gives the key that the occurrence has afterwards. */
function moveSeries({ event, occurrence }: Target, timing: Timing, hasNewLength: boolean): string {
  const { master } = event;
  const { component, origin } = occurrence;
  if (!master || occurrence.key === undefined)
    throw toolError(
      'invalid',
      'Give the id of one occurrence of a series, and its new start. With `series`, the others move by as much.',
    );
  if ((origin.form === 'date') !== (timing.start.form === 'date'))
    throw toolError('invalid', 'An all-day series cannot be given a time. Cancel it, and create a new one.');
  const start = inSeries(timing.start, origin);
  shiftSeries(event, master, start.wall - origin.wall, hasNewLength ? timing.length : undefined);
  if (component !== master) setTiming(component, timing);
  return keyOf(start);
}

export const move = (args: Move, writer: Writer): Promise<Plan> =>
  planEdit(args, writer, (target) => {
    const { event, occurrence, stored, isWhole } = target;
    const zone = zoneNamed(writer.timezone);
    const timing = timingAfter(occurrence, args, writer.timezone);
    const isSeries = isWhole && (repeats(event) || componentsOf(event).length > 1);
    const edited = isSeries ? componentsOf(event) : [isWhole ? occurrence.component : singledOut(target)];
    const key = isSeries ? moveSeries(target, timing, Boolean(args.end)) : occurrence.key;
    if (!isSeries) for (const component of edited) setTiming(component, timing);

    const to = whenText(occurrenceOf(occurrence.component, timing), zone);
    const note =
      isInvitation(occurrence.component, writer.own) &&
      "Someone else organises it, so only the owner's copy moves.";
    const moved = `Moved [${[stored.id, key].filter(Boolean).join('_')}] ${titleOf(occurrence.component)} from ${whenText(occurrence, zone)} to ${to}.`;
    return {
      edited,
      isRevision: true,
      facts: { 'moves to': to, ...(note && { note }) },
      done: [moved, isSeries && 'The whole series moved by as much, and its ids have changed.', note]
        .filter(Boolean)
        .join(' '),
    };
  });
