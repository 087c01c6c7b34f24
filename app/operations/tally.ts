/** Runs counted by period, by tool and by agent. Tallies add up, so a day's can be kept and used again. */
import type { Outcome } from '../../src/config/words.ts';
import type { Summary, ToolFigures } from '../../src/journal/summary.ts';

interface Spend {
  runs: number;
  costUsd: number;
}

export interface PeriodTally extends Spend {
  outcomes: Partial<Record<Outcome, number>>;
  /** Of the runs that took a step. */
  workedMs: number[];
}

export class Tally {
  /** By their starts. */
  readonly #periods = new Map<number, PeriodTally>();
  readonly tools = new Map<string, ToolFigures>();
  readonly agents = new Map<string, Spend>();

  /** A run belongs to the last of `starts` that is not after its admission. */
  static of(runs: readonly Summary[], starts: readonly number[]): Tally {
    const tally = new Tally();
    for (const run of runs) {
      for (const figures of run.tools) tally.#addTool(figures);
      const start = starts.findLast((at) => at <= run.admittedAt);
      if (start === undefined || run.isResearcher) continue;
      const [period, spend] = [tally.period(start), { runs: 1, costUsd: run.costUsd }];
      period.outcomes[run.outcome] = (period.outcomes[run.outcome] ?? 0) + 1;
      if (run.steps > 0) period.workedMs.push(run.workedMs);
      addSpend(period, spend);
      addSpend(tally.#agent(run.agent), spend);
    }
    return tally;
  }

  add(other: Tally): void {
    for (const figures of other.tools.values()) this.#addTool(figures);
    for (const [agent, spend] of other.agents) addSpend(this.#agent(agent), spend);
    for (const [start, more] of other.#periods) {
      const period = this.period(start);
      for (const [outcome, runs] of Object.entries(more.outcomes) as [Outcome, number][])
        period.outcomes[outcome] = (period.outcomes[outcome] ?? 0) + runs;
      for (const ms of more.workedMs) period.workedMs.push(ms);
      addSpend(period, more);
    }
  }

  period(start: number): PeriodTally {
    return entryIn(this.#periods, start, () => ({ runs: 0, outcomes: {}, costUsd: 0, workedMs: [] }));
  }

  #agent(agent: string): Spend {
    return entryIn(this.agents, agent, () => ({ runs: 0, costUsd: 0 }));
  }

  #addTool({ tool, errors, latenciesMs }: ToolFigures): void {
    const figures = entryIn(this.tools, tool, (own) => ({ tool: own, errors: 0, latenciesMs: [] }));
    figures.errors += errors;
    for (const ms of latenciesMs) figures.latenciesMs.push(ms);
  }
}

function addSpend(total: Spend, { runs, costUsd }: Spend): void {
  total.runs += runs;
  total.costUsd += costUsd;
}

/** A new key is copied. A name that was cut from a day's index would keep the whole of that text in memory. */
function entryIn<Key, Value>(map: Map<Key, Value>, key: Key, make: (key: Key) => Value): Value {
  const known = map.get(key);
  if (known) return known;
  const own = structuredClone(key);
  const value = make(own);
  map.set(own, value);
  return value;
}
