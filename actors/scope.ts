import type { Execution } from '../src/executor/execution.ts';
import type { Model } from '../src/models/model.ts';
import type { Redis } from '../src/store/connection.ts';
import type { Clock } from '../src/system/clock.ts';
import type { Purse } from './purse.ts';

/** What all the runs of a worker share. */
export interface Means extends Pick<Execution, 'toolbox' | 'guard'> {
  models: ReadonlyMap<string, Model>;
  /** The fleet's budget, and the zone in which its days are counted. */
  budget: { dailyUsd: number; timezone: string };
  /** For what lies outside a run's journal: its thread, the router's last pick, and whoever watches it. */
  redis: Redis;
  /** Some destination is not the owner's, so a report must pass the filter on public text. */
  hasAudience: boolean;
  clock: Clock;
  random: () => number;
}

/** What one run's actor works with. */
export interface RunScope extends Means, Execution {
  /** Aborts `signal`, and with it the calls in flight. */
  abort(reason: unknown): void;
  /** Of a researcher: the money that it shares with the others. */
  purse?: Purse;
}
