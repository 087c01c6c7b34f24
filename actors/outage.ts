/** What becomes of a run that has come to the end of its chain of models. */

import { HOUR, SECOND } from '../src/config/duration.ts';
import { modelBreaker } from '../src/executor/guard.ts';
import type { Draft, EventOf, Verdict } from '../src/journal/events.ts';
import type { RunState } from '../src/journal/run-state.ts';
import { LOCKOUTS, OUTAGES } from '../src/models/recovery.ts';

/** How long a queued run waits for a model, unless its agent has a `late`. */
const QUEUED_PATIENCE_MS = HOUR;

/** For a model that has failed, but not yet often enough to open its breaker. */
const RETRY_MS = 2 * SECOND;

const describe = (failures: EventOf<'model_failed'>[]): string =>
  failures.map(({ model, detail }) => `model "${model}": ${detail}`).join('; ');

const lastWords = ({ attempts }: RunState) => attempts.filter(({ action }) => action !== 'retry');

export const hasNoModelLeft = (run: RunState): boolean => run.attempts.at(-1)?.action === 'fail';

/** An unattended run waits for a provider that is down, for as long as `late` allows. */
export function parkingOf(
  run: RunState,
  lateMs: number | undefined,
  now: number,
): Draft<'parked'> | undefined {
  const { route, lateAt = now } = run.admitted;
  const failures = lastWords(run);
  const down = failures.filter(({ fault }) => OUTAGES.includes(fault));
  // A researcher has no job to wake it, and its parent can wait in its place.
  if (run.admitted.parent || down.length === 0 || failures.at(-1)?.fault === 'refused') return undefined;

  // A queued run has no time of day to keep, so its waits are added up, and a jump of the clock costs it nothing.
  const leftMs = route === 'queued' ? (lateMs ?? QUEUED_PATIENCE_MS) - run.waitedForModelMs : lateAt - now;
  if (leftMs <= 0) return undefined;
  const waitMs = Math.min(leftMs, ...down.map(({ openForMs }) => openForMs ?? RETRY_MS));
  return { type: 'parked', waitMs, forModel: true, detail: describe(failures) };
}

export function modelFailure(run: RunState): Verdict {
  const failures = lastWords(run);
  const last = failures.at(-1);
  return {
    outcome: 'failed',
    reason: 'model_failed',
    detail: describe(failures),
    cause: last && causeOf(last),
  };
}

function causeOf({ model, fault, detail }: EventOf<'model_failed'>): string | undefined {
  if (OUTAGES.includes(fault)) return 'outage';
  if (LOCKOUTS.includes(fault)) return modelBreaker(model);
  // Requests that are rejected in the same words, as for a model that was retired, have one cause.
  return fault === 'rejected' ? `rejected:${model} ${detail.replace(/\w*\d\w*/g, '#')}` : undefined;
}

export const outlastedBy = ({ detail }: EventOf<'parked'>): Verdict => ({
  outcome: 'failed',
  reason: 'model_failed',
  detail: `no model came back in the time that \`late\` allows: ${detail}`,
  cause: 'outage',
});
