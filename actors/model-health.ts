import type { Health } from '../src/executor/guard.ts';
import type { Draft } from '../src/journal/events.ts';
import { LOCKOUTS, OUTAGES } from '../src/models/recovery.ts';

/** What a failed call shows of its model, for the model's breaker. */
export function healthAfter({
  fault: kind,
  detail,
  action,
}: Pick<Draft<'model_failed'>, 'fault' | 'detail' | 'action'>): Health | undefined {
  if (LOCKOUTS.includes(kind)) return { kind, detail, blame: 'certain' };
  // A rate limit that is being waited out is the provider at work.
  if (kind === 'rate_limit') return action === 'retry' ? undefined : { kind, detail, blame: 'certain' };
  return OUTAGES.includes(kind) ? { kind, detail, blame: 'likely' } : 'sound';
}
