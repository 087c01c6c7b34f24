/** A job's schedule, held against the next due time that the source has stored. Pure. */
import { formatDuration } from '../../../src/config/duration.ts';
import { parseSchedule, type Schedule } from '../../../src/config/schedule.ts';
import { iso } from '../../../src/system/clock.ts';
import { count } from '../../../src/system/text.ts';
import { isZone } from '../../../src/system/zones.ts';
import type { Stamp, Timing, Work } from '../read/source.ts';
import { asDuration } from './desk.ts';

const MOST_COUNTED = 1000;

export interface Timetable {
  /** Undefined if it has no due time left. */
  schedule?: Schedule;
  /** Of a cron line. */
  timezone?: string;
  differences: string[];
}

const instant = (at: number): string => iso(at).replace('.000Z', 'Z');

/** A string says why it cannot be carried over. */
export function timetableOf(work: Work, machineZone: string, now: number): Timetable | string {
  const { timing, next, runsLeft } = work;
  const made = timing.kind === 'cron' ? fromCron(timing, next, machineZone) : fromText(textOf(timing, next));
  if (typeof made === 'string') return made;
  const { schedule, differences } = made;
  const first = schedule.after(now);
  const byHand = 'so it has no schedule here, and runs only by `arnes trigger`';
  if (runsLeft === 0) return { differences: [`it has run as often as it was meant to, ${byHand}`] };
  if (first === undefined) return { differences: [`its one due time has passed, ${byHand}`] };
  if (runsLeft === undefined || timing.kind === 'at') return made;
  if (runsLeft === 1) {
    const once = fromText(`at ${instant(first)}`);
    return typeof once === 'string' ? once : { ...once, differences };
  }
  let last: number | undefined = runsLeft <= MOST_COUNTED ? first : undefined;
  for (let left = runsLeft; left > 1 && last !== undefined; left--) last = schedule.after(last);
  const until = last === undefined ? 'then' : `after ${instant(last)}`;
  const why = `it had ${count(runsLeft, 'run')} left, and a schedule here does not count them: pause it ${until}`;
  return { ...made, differences: [...differences, why] };
}

function textOf(timing: Exclude<Timing, { kind: 'cron' }>, next: Stamp | undefined): string {
  if (timing.kind === 'at') return `at ${instant(timing.at)}`;
  const anchor = next?.at ?? timing.anchor;
  const isDate = anchor !== undefined && new Date(anchor).getUTCFullYear() < 10_000;
  return `every ${asDuration(timing.everyMs)}${isDate ? ` from ${instant(anchor)}` : ''}`;
}

function fromText(text: string): (Timetable & { schedule: Schedule }) | string {
  const schedule = parseSchedule(text, 'UTC');
  return typeof schedule === 'string' ? schedule : { schedule, differences: [] };
}

/** `-03:00` as a zone that never changes its clocks. */
function fixedZone({ offset = '' }: Stamp): string[] {
  const hours = Number(/^([+-]\d\d):00$/.exec(offset)?.[1]);
  const zone = hours === 0 ? 'UTC' : `Etc/GMT${hours < 0 ? '+' : '-'}${Math.abs(hours)}`;
  return isZone(zone) ? [zone] : [];
}

/** Of the ways to read it, the first by which the stored time is a due time. */
function fromCron(
  { lines, zones, staggerMs = 0 }: Extract<Timing, { kind: 'cron' }>,
  next: Stamp | undefined,
  machineZone: string,
): (Timetable & { schedule: Schedule }) | string {
  const unknown = zones.find((zone) => !isZone(zone));
  if (unknown !== undefined) return `its time zone "${unknown}" is unknown`;
  const stated = zones.length > 0 ? zones : [machineZone];
  const guessed = zones.length === 0 && next ? fixedZone(next) : [];
  const readings = [...stated, ...guessed].flatMap((timezone) =>
    lines.map((line) => ({ timezone, schedule: parseSchedule(line, timezone) })),
  );
  const sound = readings.flatMap(({ timezone, schedule }) =>
    typeof schedule === 'string'
      ? []
      : { timezone, schedule, off: next ? next.at - (schedule.upTo(next.at) ?? 0) : 0 },
  );
  const chosen = sound.find(({ off }) => off <= staggerMs) ?? sound[0];
  if (!chosen)
    return readings.map(({ schedule }) => schedule).findLast((why) => typeof why === 'string') ?? '';

  const { timezone, schedule, off } = chosen;
  const differences = [
    !stated.includes(timezone) &&
      `no time zone is named, and its stored due time is not this machine's; it has ${timezone}, which has no summer time, so put your own zone under \`timezone\``,
    off > 0 &&
      off <= staggerMs &&
      `it was put off by ${formatDuration(off)} to spread the load, and here runs on the dot`,
    next &&
      off > staggerMs &&
      `its stored due time, ${instant(next.at)}, is not one of "${schedule.text}" in ${timezone}; see \`arnes schedule\``,
  ];
  return { schedule, timezone, differences: differences.filter((why) => typeof why === 'string') };
}
