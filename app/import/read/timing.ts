/** Times and schedules, in the forms that either runtime has stored them in. */
import { MINUTE, parseDuration, SECOND } from '../../../src/config/duration.ts';
import { parseInstant } from '../../../src/config/schedule.ts';
import { oneLine } from '../../../src/system/text.ts';
import { inOurForm } from './cron-forms.ts';
import type { Loose } from './loose.ts';
import type { Stamp, Timing } from './source.ts';

const YEAR_10000 = Date.UTC(10_000, 0);

/** Epoch milliseconds, or ISO text, which is in `zone` if it has no offset. */
export const stampIn =
  (zone: string) =>
  (value: unknown): Stamp | undefined => {
    const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
    if (/^\d{11,}(\.\d+)?$/.test(text))
      return Number(text) < YEAR_10000 ? { at: Math.floor(Number(text)) } : undefined;
    const iso = text.toUpperCase().replace(/(?<=:\d\d(?:\.\d+)?[+-]\d\d)(\d\d)$/, ':$1');
    const at = parseInstant(iso, zone);
    return at === undefined ? undefined : { at, offset: /[+-]\d\d:\d\d$/.exec(iso)?.[0] };
  };

export interface Dialect {
  /** Of a time that has no offset. */
  zone: string;
  /** The zones in which a cron line that names none may be meant. */
  cronZones: string[];
  /** Whether a sixth field is the seconds, rather than the first. */
  secondsLast: boolean;
}

/** The `schedule` of a job. A string says why it cannot be carried over. */
export function timingOf(job: Loose, dialect: Dialect): Timing | string {
  const stamp = stampIn(dialect.zone);
  const written = job.text('schedule');
  if (written !== undefined) {
    const [at, everyMs] = [stamp(written)?.at, parseDuration(/^every\s+(.*)/i.exec(written)?.[1] ?? '')];
    if (at !== undefined) return { kind: 'at', at };
    return everyMs === undefined ? cron(written, dialect) : { kind: 'every', everyMs };
  }

  const schedule = job.part('schedule');
  schedule.skip('display');
  const line = schedule.text('expr', 'cron', 'expression');
  const zone = schedule.text('tz', 'timezone');
  const minutes = schedule.amount('minutes');
  const everyMs = schedule.amount('everyMs') ?? (minutes && minutes * MINUTE);
  const [at, anchor] = [schedule.as(stamp, 'at', 'atMs', 'run_at')?.at, schedule.as(stamp, 'anchorMs')?.at];
  const staggerMs = schedule.number('staggerMs');
  const kind = schedule.text('kind')?.toLowerCase() ?? (line ? 'cron' : everyMs ? 'every' : at && 'at');
  switch (kind) {
    case 'cron':
      if (line === undefined) return 'its schedule has no cron line';
      return { ...cron(line, zone ? { ...dialect, cronZones: [zone] } : dialect), staggerMs };
    case 'every':
    case 'interval':
      if (!everyMs || everyMs < SECOND) return 'its schedule has no interval of a second or more';
      return { kind: 'every', everyMs: Math.round(everyMs), anchor };
    case 'at':
    case 'once':
      return at === undefined ? 'its schedule has no date and time that can be read' : { kind: 'at', at };
    default:
      return typeof kind === 'string'
        ? `a schedule of the kind "${oneLine(kind, 40)}" has no counterpart; another program can start an agent with \`arnes enqueue\` or a webhook`
        : 'it has no schedule';
  }
}

/** A seventh field is the year, which can be dropped if it is any. */
function cron(text: string, { cronZones, secondsLast }: Dialect): Extract<Timing, { kind: 'cron' }> {
  const all = text.split(/\s+/);
  const fields = all.length === 7 && all[6] === '*' ? all.slice(0, 6) : all;
  const rotated = secondsLast && fields.length === 6 ? [[...fields.slice(5), ...fields.slice(0, 5)]] : [];
  return { kind: 'cron', lines: [...rotated, fields].map(inOurForm), zones: cronZones };
}
