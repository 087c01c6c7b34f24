/** What a run's actor holds besides the journal. None of it needs to outlast the actor. */

import { setMaxListeners } from 'node:events';
import { Braked } from '../src/journal/lease-errors.ts';
import { messageOf } from '../src/system/errors.ts';
import { controllerUnder } from '../src/system/timing.ts';
import { FundsWait } from './money-gate.ts';
import { type Move, nextMove } from './next-move.ts';
import { researchFor, type Spawn } from './research.ts';
import type { RunScope } from './scope.ts';

export interface RunContext {
  scope: RunScope;
  /** The same, with a signal that also aborts at the run's time limit. The wrap-up comes after that, so it uses `scope`. */
  timed: RunScope;
  endTime(this: void): void;
  timeIsUp: boolean;
  funds: FundsWait;
  draining: boolean;
  /** Its researchers' actors, each with what tells its call that it is over. */
  researchers: ReadonlyMap<string, () => void>;
  /** The move under way. */
  move?: Move;
}

export function contextOf(scope: RunScope, spawn: Spawn): RunContext {
  const control = controllerUnder(scope.signal);
  const { signal } = control;
  // Each read of a step listens, and a step may have more than Node takes for a leak.
  setMaxListeners(0, signal);
  return {
    scope,
    timed: { ...scope, signal, research: researchFor(scope, spawn) },
    endTime: () => control.abort(new Error("the run's time is up")),
    timeIsUp: false,
    funds: new FundsWait(scope.random),
    draining: false,
    researchers: new Map(),
  };
}

/** A throw here would crash the run's actor, and the run would meet it again on each resume. */
export function decide(context: RunContext): Move {
  try {
    return nextMoveOf(context);
  } catch (error) {
    return afterBug(context.scope, error);
  }
}

export function afterBug({ log, toolbox }: RunScope, error: unknown): Move {
  log.error({ err: error }, 'a run met an unexpected error');
  const detail = toolbox.redact(messageOf(error));
  return { to: 'end', verdict: { outcome: 'failed', reason: 'internal_error', detail } };
}

function nextMoveOf({
  scope: { lease, signal, toolbox, clock },
  timeIsUp,
  draining,
  move,
}: RunContext): Move {
  return nextMove(lease.run, {
    now: clock(),
    brake: signal.reason instanceof Braked ? signal.reason.brake : undefined,
    mustLetGo: draining || signal.aborted,
    timeIsUp,
    hasWaited: move?.to === 'wait',
    lateMs() {
      const agent = toolbox.findAgent(lease.run.admitted.agent);
      return typeof agent === 'string' ? undefined : agent.lateMs;
    },
  });
}
