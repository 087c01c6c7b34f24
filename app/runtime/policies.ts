/** How hard each supervisor of the tree tries. */
import { HOUR, MINUTE, SECOND } from '../../src/config/duration.ts';
import type { Policy } from '../../supervisors/restart-rules.ts';

/** Everything needs the store, so all else restarts with it. When this gives up, the process exits. */
export const ROOT: Policy = {
  strategy: 'rest_for_one',
  intensity: { restarts: 3, withinMs: HOUR },
  backoff: { firstMs: SECOND, maxMs: MINUTE },
};

/** Nothing works without Redis, so it is tried often. */
export const STORE: Policy = {
  strategy: 'one_for_one',
  intensity: { restarts: 100, withinMs: 10 * MINUTE },
  backoff: { firstMs: 100, maxMs: 2 * SECOND },
};

/** One service that keeps crashing backs off too far to reach this intensity. Several share a cause, and escalate. */
export const SERVICES: Policy = {
  strategy: 'one_for_one',
  intensity: { restarts: 30, withinMs: 10 * MINUTE },
  backoff: { firstMs: 100, maxMs: MINUTE },
};
