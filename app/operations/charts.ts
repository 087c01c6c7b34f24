/** What the fleet, or one agent, has done over the last days: by hour or by day, by tool and by agent. */
import { DAY, HOUR, MINUTE } from '../../src/config/duration.ts';
import type { Outcome } from '../../src/config/words.ts';
import type { Digests, History } from '../../src/journal/history.ts';
import { roundUsd } from '../../src/journal/run.ts';
import { iso, localTime } from '../../src/system/clock.ts';
import { quantiles } from '../../src/system/numbers.ts';
import { Tally } from './tally.ts';

export const MOST_DAYS = 366;

/** As far back as the dashboard's longest chart. */
const KEPT_MS = 31 * DAY;

/** Every time zone's hours begin on one of these. */
const QUARTER = 15 * MINUTE;

export interface Period {
  /** When it begins, in the fleet's zone: on the hour, or at the start of a day. */
  at: string;
  runs: number;
  outcomes: Partial<Record<Outcome, number>>;
  costUsd: number;
  /** Of the runs that took a step. */
  medianMs: number | null;
  p95Ms: number | null;
}

export interface Charts {
  unit: 'hour' | 'day';
  /** Oldest first, with the empty ones. A run belongs to the period in which it was admitted. */
  periods: Period[];
  /** Most errors first, and then most calls. */
  tools: { tool: string; calls: number; errors: number; medianMs: number | null }[];
  /** Dearest first. */
  agents: { agent: string; runs: number; costUsd: number }[];
}

interface Wanted {
  /** Up to two are shown by the hour. */
  days: number;
  agent?: string;
  now: number;
  timezone: string;
}

/** `kept` holds the fleet's past days from one chart to the next. It serves one time zone. */
export async function charts(
  history: History,
  { days, agent, now, timezone }: Wanted,
  kept: Digests<Tally> = new Map(),
): Promise<Charts> {
  const unit = days <= 2 ? 'hour' : 'day';
  const starts = startsOf(unit, unit === 'hour' ? days * 24 : Math.min(days, MOST_DAYS), { now, timezone });
  const tallies = history.digests(
    { agent, since: starts[0], now },
    (runs) => Tally.of(runs, starts),
    unit === 'day' && agent === undefined ? kept : new Map(),
  );
  const total = new Tally();
  for await (const tally of tallies) total.add(tally);
  for (const day of kept.keys()) if (Date.parse(day) < now - KEPT_MS) kept.delete(day);

  return {
    unit,
    periods: starts.map((at) => {
      const { workedMs, costUsd, ...counts } = total.period(at);
      const [medianMs = null, p95Ms = null] = quantiles(workedMs, 0.5, 0.95);
      return { at: iso(at), ...counts, costUsd: roundUsd(costUsd), medianMs, p95Ms };
    }),
    tools: [...total.tools.values()]
      .map(({ tool, errors, latenciesMs }) => {
        const [medianMs = null] = quantiles(latenciesMs, 0.5);
        return { tool, calls: latenciesMs.length, errors, medianMs };
      })
      .toSorted((a, b) => b.errors - a.errors || b.calls - a.calls),
    agents: [...total.agents]
      .map(([name, { runs, costUsd }]) => ({ agent: name, runs, costUsd: roundUsd(costUsd) }))
      .toSorted((a, b) => b.costUsd - a.costUsd || b.runs - a.runs),
  };
}

/** When each of the last `count` hours or days began. A day on which the clocks change is not 24 hours long. */
function startsOf(
  unit: Charts['unit'],
  count: number,
  { now, timezone }: Pick<Wanted, 'now' | 'timezone'>,
): number[] {
  const local = (at: number): number => Date.parse(`${localTime(at, timezone).replace(' ', 'T')}Z`);
  const span = unit === 'hour' ? HOUR : DAY;
  const startOf = (at: number): number => {
    const guess = at - (local(at) % span) - (at % 1000);
    if (unit === 'hour') return guess;
    const isThatDay = (other: number): boolean =>
      Math.floor(local(other) / DAY) === Math.floor(local(at) / DAY);
    let start = guess;
    while (!isThatDay(start)) start += QUARTER;
    while (isThatDay(start - QUARTER)) start -= QUARTER;
    return start;
  };
  const starts = [startOf(now)];
  while (starts.length < count) starts.unshift(startOf((starts[0] ?? 0) - 1));
  return starts;
}
