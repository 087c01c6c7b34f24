/** Times and figures, in the owner's language and the fleet's zone. */
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from '../../../src/config/duration.ts';
import type { Run } from '../../../src/journal/run.ts';
import { usd } from '../../../src/system/text.ts';
import { language, timeZone } from './hub.ts';
import { now } from './request.ts';
import { say } from './words/say.ts';

export const NONE = '–';

function formatter(options: Intl.DateTimeFormatOptions): (at: string | number) => string {
  const format = new Intl.DateTimeFormat(language, { timeZone, hourCycle: 'h23', ...options });
  return (at) => format.format(new Date(at));
}

export const clockTime = formatter({ hour: '2-digit', minute: '2-digit' });
export const shortDate = formatter({ day: 'numeric', month: 'short' });
export const date = formatter({ dateStyle: 'medium' });
export const dateAndTime = formatter({ dateStyle: 'medium', timeStyle: 'medium' });
const weekday = formatter({ weekday: 'short' });

/** As briefly as leaves no doubt: `in 8s`, `12m ago`, `07:30`, `Mon 07:30`, `Jan 4`. */
export function moment(instant: string): string {
  const aheadMs = Date.parse(instant) - now();
  const awayMs = Math.abs(aheadMs);
  if (awayMs < SECOND) return say.now;
  if (awayMs < HOUR) {
    const unit = awayMs < MINUTE ? SECOND : MINUTE;
    return (aheadMs > 0 ? say.ahead : say.ago)(formatDuration(awayMs - (awayMs % unit)));
  }
  if (date(instant) === date(now())) return clockTime(instant);
  if (awayMs < 6 * DAY) return `${weekday(instant)} ${clockTime(instant)}`;
  return awayMs < 180 * DAY ? shortDate(instant) : date(instant);
}

const numbers = new Intl.NumberFormat(language, { maximumFractionDigits: 1 });

export const number = (value: number | null): string => (value === null ? NONE : numbers.format(value));
export const money = (amount: number | null): string =>
  amount === null ? NONE : amount === 0 ? '$0' : usd(amount);
export const duration = (ms: number | null): string => (ms === null ? NONE : formatDuration(ms));
export const percent = (share: number | null): string =>
  share === null ? NONE : `${Math.round(share * 100)}%`;

export const timeTaken = ({ startedAt, endedAt }: Run): string =>
  duration(startedAt && endedAt ? Math.max(0, Date.parse(endedAt) - Date.parse(startedAt)) : null);
