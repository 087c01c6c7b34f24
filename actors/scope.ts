import type { Execution, Toolbox } from '../src/executor/executor.ts';
import type { Model } from '../src/models/model.ts';
import type { Clock } from '../src/system/clock.ts';
import type { Logger } from '../src/telemetry/log.ts';

/** What all the runs of a worker share. */
export interface Means {
  toolbox: Toolbox;
  models: ReadonlyMap<string, Model>;
  clock: Clock;
  random: () => number;
}

/** What one run's actor works with. */
export interface RunScope extends Means, Execution {
  log: Logger;
}
