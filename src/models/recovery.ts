import { MINUTE, SECOND } from '../config/duration.ts';
import type { EventOf, ModelFault } from '../journal/events.ts';
import type { Failure } from './model.ts';

/** How often one model is asked again, within one step, for each fault. After that the next model takes over. */
const RETRIES: Record<ModelFault, number> = {
  transient: 3,
  timeout: 1,
  rate_limit: 5,
  malformed: 2,
  stale_reasoning: 1,
  key: 0,
  credit: 0,
  overflow: 4,
  rejected: 0,
  refused: 0,
};

/** These say that the provider is down, and pass by themselves. */
export const OUTAGES: readonly string[] = ['transient', 'timeout', 'rate_limit'] satisfies ModelFault[];

/** These say that it is shut to the owner, who must act. Any other fault belongs to one request. */
export const LOCKOUTS: readonly string[] = ['key', 'credit'] satisfies ModelFault[];

const FIRST_WAIT_MS: Partial<Record<ModelFault, number>> = { transient: 500, rate_limit: 2 * SECOND };

export interface Circumstances {
  /** This model's earlier faults in this step. */
  earlier: readonly ModelFault[];
  hasFallback: boolean;
  /** From 0 to 1. It spreads the retries of agents that failed together. */
  jitter: number;
}

type Recovery = Pick<EventOf<'model_failed'>, 'action' | 'waitMs'>;

export function recover(
  { fault, retryAfterMs }: Pick<Failure, 'fault' | 'retryAfterMs'>,
  { earlier, hasFallback, jitter }: Circumstances,
): Recovery {
  const retries = earlier.filter((other) => other === fault).length;
  const waitMs = retryAfterMs ?? Math.round((FIRST_WAIT_MS[fault] ?? 0) * 2 ** retries * (0.75 + jitter / 2));
  const patienceMs = hasFallback ? MINUTE : 15 * MINUTE;
  if (retries < RETRIES[fault] && waitMs <= patienceMs) return { action: 'retry', waitMs };
  // A refusal is the model's decision, and is not taken to another.
  return moveOn(hasFallback && fault !== 'refused');
}

export const moveOn = (hasFallback: boolean): Recovery => ({
  action: hasFallback ? 'fall_back' : 'fail',
  waitMs: 0,
});
