import { Cron, type CronOptions } from 'croner';
import { messageOf } from '../system/errors.ts';
import { count } from '../system/text.ts';
import { DURATION_HINT, parseDuration, SECOND } from './duration.ts';

/** A series of due times, in epoch milliseconds. */
export interface Schedule {
  text: string;
  /** Differs whenever the series does. */
  signature: string;
  /** The only due time of a one-off schedule. */
  once?: number;
  /** The first due time later than `at`. */
  after(at: number): number | undefined;
  /** The last due time that is not later than `at`. */
  upTo(at: number): number | undefined;
}

type Series = Pick<Schedule, 'once' | 'after' | 'upTo'>;

/** Reads a cron line, `every 15m`, `every 15m from 2027-01-04 09:05` or `at 2027-01-04 09:00`. A string says what is wrong. */
export function parseSchedule(text: string, timezone: string): Schedule | string {
  const [, word = '', rest = ''] = /^(every|at)\s+(.*)$/i.exec(text) ?? [];
  const kind = word.toLowerCase();
  const series =
    kind === 'every'
      ? interval(rest, timezone)
      : kind === 'at'
        ? oneOff(rest, timezone)
        : cron(text, timezone);
  if (typeof series === 'string') return series;
  // A zone that changes must not make a one-off run again, and does not move an interval that counts from the epoch.
  const isZoned = kind === '' || (kind === 'every' && /\sfrom\s/i.test(rest));
  return { text, signature: isZoned ? `${text} ${timezone}` : text, ...series };
}

/** Intervals count from the time after `from`, or else from the Unix epoch, so that restarts and edits never shift them. */
function interval(text: string, timezone: string): Series | string {
  const [period = '', ...from] = text.split(/\s+from(?:\s+|$)/i);
  const everyMs = parseDuration(period);
  if (everyMs === undefined) return `after "every", ${DURATION_HINT}`;
  if (everyMs < SECOND) return 'the shortest interval is 1s';
  const first = from.length === 0 ? 0 : parseInstant(from.join(' from '), timezone);
  if (first === undefined) return 'after "from", expected a date and time such as 2027-01-04 09:00';
  const upTo = (at: number): number | undefined => (at < first ? undefined : at - ((at - first) % everyMs));
  return { upTo, after: (at) => (upTo(at) ?? first - everyMs) + everyMs };
}

function oneOff(text: string, timezone: string): Series | string {
  const once = parseInstant(text, timezone);
  if (once === undefined) return `"${text}" is not a date and time; expected "at 2027-01-04 09:00"`;
  return {
    once,
    after: (at) => (once > at ? once : undefined),
    upTo: (at) => (once <= at ? once : undefined),
  };
}

/** An ISO date and time. Without an offset it is local to `timezone`. */
export function parseInstant(text: string, timezone: string): number | undefined {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d?:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:\d\d)?)?$/.exec(text);
  if (!match) return undefined;
  const [, day = '', time = '00:00', seconds = ':00', offset] = match;
  const local = `${day}T${time.padStart(5, '0')}${seconds}`;
  // Date turns 30 February into March, so a real date is one that comes back unchanged.
  const asUtc = new Date(`${local}Z`);
  if (Number.isNaN(asUtc.getTime()) || !asUtc.toISOString().startsWith(day)) return undefined;
  const at = offset ? Date.parse(local + offset) : new Cron(local, { timezone }).getOnce()?.getTime();
  return Number.isNaN(at) ? undefined : at;
}

function cron(typed: string, timezone: string): Series | string {
  // A space after a comma would make a sixth field, and a phone or a web page turns a hyphen into a dash.
  const text = typed.replace(/,\s+/g, ',').replace(/[\u2010-\u2014]/g, '-');
  const parts = text.split(/\s+/).length;
  if (!text.startsWith('@') && parts !== 5 && parts !== 6) {
    return (
      `"${text}" has ${count(parts, 'field')}, and a cron line has 5 (minute, hour, day, month, weekday), ` +
      'as in "30 7 * * 1-5"; the other forms are "every 15m" and "at 2027-01-04 09:00"'
    );
  }
  try {
    // With this rule, times of day that the line spells out run once on the nights when the clocks change.
    const pattern = (zone: CronOptions = { timezone }) =>
      new Cron(text, { ...zone, fixedTimeRule: 'no-wildcard', sloppyRanges: true });
    if (!pattern({ utcOffset: 0 }).nextRun(new Date(0))) return `the cron line "${text}" never comes due`;
    return unchangingBetween({
      after: (at) => pattern().nextRun(new Date(at))?.getTime(),
      upTo: (at) =>
        pattern()
          .previousRuns(1, new Date(at + 1))[0]
          ?.getTime(),
    });
  } catch (error) {
    return `"${text}" is not a cron line: ${messageOf(error).replace(/^CronPattern: /, '')}`;
  }
}

/**
 * A schedule is looked at every few seconds, and its answers change only when it comes due. So it is they that are
 * kept, and not the parsed line, which takes 80 KB and is slow to ask.
 */
function unchangingBetween(series: Series): Series {
  let known: { from: number; next: number | undefined; last?: [number | undefined] } | undefined;
  const around = (at: number) => {
    if (!known || at < known.from || at >= (known.next ?? 0)) known = { from: at, next: series.after(at) };
    return known;
  };
  return { after: (at) => around(at).next, upTo: (at) => (around(at).last ??= [series.upTo(at)])[0] };
}
