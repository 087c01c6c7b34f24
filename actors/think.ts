/** One model call: through the model's breaker, its window and the money gate, and into the journal. */
import { preparedOf } from '../src/context/layout.ts';
import { plan, type Sendable } from '../src/context/plan.ts';
import { type Seat, windowAfterOverflow } from '../src/context/window.ts';
import { type Health, modelBreaker } from '../src/executor/guard.ts';
import type { Draft } from '../src/journal/events.ts';
import { speakerOf } from '../src/journal/live-text.ts';
import type { OnText } from '../src/models/model.ts';
import { ask, unasked } from './ask.ts';
import { passGate, type Short } from './money-gate.ts';
import { recordFailure, recordReply, recordSkipped } from './record.ts';
import type { RunScope } from './scope.ts';

/** Why the model was not asked. */
export interface Hitch {
  short?: Short;
  compaction?: Draft<'compacted'>;
}

/** Asks the run's current model once, and records the reply or the failure; unless something must be done first. */
export async function think(scope: RunScope): Promise<Hitch> {
  const { lease, guard } = scope;
  const { admitted, modelIndex } = lease.run;
  const [name = '', ...fallbacks] = preparedOf(lease.run).models.slice(modelIndex);
  const model = scope.models.get(name);
  if (!model) {
    await recordFailure(scope, { fault: 'rejected', detail: 'it is no longer in arnes.yaml' }, unasked(name));
    return {};
  }

  const pass = await guard({
    name: modelBreaker(name),
    run: lease.run,
    timeoutMs: model.timeoutMs,
    // The owner is waiting, and there is nothing else to try.
    insists: admitted.route === 'interactive' && fallbacks.length === 0,
    fallbacks: fallbacks.map(modelBreaker),
  });
  if ('waitMs' in pass) {
    await recordSkipped(scope, name, pass);
    return {};
  }

  let health: Health | undefined;
  try {
    const seat = { name, model };
    const planned = plan(lease.run, seat);
    if (planned.to === 'compact') return { compaction: planned.compaction };
    if (planned.to === 'refuse') {
      await recordFailure(scope, { fault: 'overflow', detail: planned.detail, isFinal: true }, unasked(name));
      return {};
    }
    const room = await passGate(scope, { ...seat, request: planned.request });
    if ('verdict' in room) return { short: room };
    health = await send(scope, seat, { ...planned, request: { ...planned.request, ...room } });
    return {};
  } finally {
    await pass.leave(health);
  }
}

async function send(scope: RunScope, seat: Seat, sendable: Sendable): Promise<Health | undefined> {
  const { request, expected } = sendable;
  const asked = await ask(scope, { ...seat, request, estimate: expected, onText: speakerFor(scope) });
  if (!asked) return undefined;
  const { attempt, measured } = asked;
  if (attempt.ok) {
    await recordReply(scope, attempt, measured, sendable);
    return 'sound';
  }
  if (attempt.fault !== 'overflow') return recordFailure(scope, attempt, measured);

  const { run } = scope.lease;
  const refused = { sent: expected, reply: request.maxOutput ?? 0, named: attempt.window };
  const window = windowAfterOverflow(run, seat, refused);
  const isRepeat = run.attempts.some(({ fault, model }) => fault === 'overflow' && model === seat.name);
  const canShrink = window !== undefined || request.turns.length > 1;
  return recordFailure(scope, { ...attempt, window, isFinal: isRepeat && !canShrink }, measured);
}

/** After a stream has broken, the reply is asked for whole, since some servers cannot stream at all. So is one that must be verified. */
function speakerFor({ redis, lease }: RunScope): OnText | undefined {
  const { run } = lease;
  const hasBroken = run.attempts.some(({ fault }) => fault === 'transient');
  return run.admitted.streams && !hasBroken && !run.prepared?.verifies ? speakerOf(redis, lease) : undefined;
}
