/** What the fleet, or one agent, has done over the last days: by hour or by day, by tool and by agent. */
import { DAY, HOUR, MINUTE } from '../../src/config/duration.ts';
import type { Outcome } from '../../src/config/words.ts';
import type { History } from '../../src/journal/history.ts';
import { roundUsd } from '../../src/journal/run.ts';
import type { Summary, ToolFigures } from '../../src/journal/summary.ts';
import { iso, localTime } from '../../src/system/clock.ts';
import { quantiles } from '../../src/system/numbers.ts';

export const MOST_DAYS = 366;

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

export async function charts(history: History, { days, agent, now, timezone }: Wanted): Promise<Charts> {
  const unit = days <= 2 ? 'hour' : 'day';
  const starts = startsOf(unit, unit === 'hour' ? days * 24 : Math.min(days, MOST_DAYS), { now, timezone });
  const periods = starts.map((at) => ({
    at,
    runs: 0,
    outcomes: {} as Period['outcomes'],
    costUsd: 0,
    workedMs: [] as number[],
  }));
  const tools = new Map<string, ToolFigures>();
  const agents = new Map<string, Charts['agents'][number]>();

  const add = (run: Summary): void => {
    for (const { tool, errors, latenciesMs } of run.tools) {
      const figures = entryIn(tools, tool, () => ({ tool, errors: 0, latenciesMs: [] }));
      figures.errors += errors;
      for (const ms of latenciesMs) figures.latenciesMs.push(ms);
    }
    const period = periods.findLast(({ at }) => at <= run.admittedAt);
    if (!period || run.isResearcher) return;
    period.outcomes[run.outcome] = (period.outcomes[run.outcome] ?? 0) + 1;
    if (run.steps > 0) period.workedMs.push(run.workedMs);
    for (const total of [
      period,
      entryIn(agents, run.agent, () => ({ agent: run.agent, runs: 0, costUsd: 0 })),
    ]) {
      total.runs++;
      total.costUsd += run.costUsd;
    }
  };
  for await (const batch of history.summaries({ agent, since: starts[0] })) batch.forEach(add);

  return {
    unit,
    periods: periods.map(({ at, workedMs, costUsd, ...counts }) => {
      const [medianMs = null, p95Ms = null] = quantiles(workedMs, 0.5, 0.95);
      return { at: iso(at), ...counts, costUsd: roundUsd(costUsd), medianMs, p95Ms };
    }),
    tools: [...tools.values()]
      .map(({ tool, errors, latenciesMs }) => {
        const [medianMs = null] = quantiles(latenciesMs, 0.5);
        return { tool, calls: latenciesMs.length, errors, medianMs };
      })
      .toSorted((a, b) => b.errors - a.errors || b.calls - a.calls),
    agents: [...agents.values()]
      .map((one) => ({ ...one, costUsd: roundUsd(one.costUsd) }))
      .toSorted((a, b) => b.costUsd - a.costUsd || b.runs - a.runs),
  };
}

function entryIn<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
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
