import type { Agent } from '../src/config/agent.ts';
import type { Execution } from '../src/executor/execution.ts';
import type { Admission } from '../src/journal/admit.ts';
import type { Output } from '../src/journal/outputs.ts';
import type { RunState } from '../src/journal/run-state.ts';
import type { Model } from '../src/models/model.ts';
import type { Redis } from '../src/store/connection.ts';
import type { Clock } from '../src/system/clock.ts';
import type { Purse } from './purse.ts';

/** What a run needs from the queues, for the agents that have an `after`. */
export interface Succession {
  /** The agents that follow this one, or list it under `outputs`. */
  heirsOf(agent: string): Agent[];
  /** Their runs that are to be admitted with this one's end. */
  followersAmong(heirs: Agent[], ended: RunState, output: Output): Promise<Admission[]>;
  /** Has them worked on, once they are admitted. It never rejects. */
  wake(followers: readonly Admission[]): Promise<void>;
}

/** What all the runs of a worker share. */
export interface Means extends Pick<Execution, 'toolbox' | 'guard'> {
  models: ReadonlyMap<string, Model>;
  /** The fleet's budget, and the zone in which its days are counted. */
  budget: { dailyUsd: number; timezone: string };
  /** For what lies outside a run's journal: its thread, the router's last pick, and whoever watches it. */
  redis: Redis;
  /** Some destination is not the owner's, so a report must pass the filter on public text. */
  hasAudience: boolean;
  succession: Succession;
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
