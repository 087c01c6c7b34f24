/**
 * One run, from its claim until it ends or lets go. The machine keeps no state of its own worth saving: each phase
 * appends to the journal, and `check` reads the journal to pick the next. That is why a resumed run needs no snapshot.
 */

import { type AnyActorLogic, assign, enqueueActions, sendParent, setup, spawnChild } from 'xstate';
import { executeNext } from '../src/executor/executor.ts';
import { Braked, LeaseLost } from '../src/journal/lease-errors.ts';
import { openCalls } from '../src/journal/run-state.ts';
import { compact } from './compact.ts';
import type { Move } from './next-move.ts';
import { getReady, prepare } from './prepare.ts';
import { route } from './route.ts';
import { afterBug, contextOf, decide, type RunContext } from './run-context.ts';
import type { RunScope } from './scope.ts';
import { think } from './think.ts';
import { verify } from './verify.ts';
import { timeLeftMs } from './waits.ts';
import { conclude, recallResearchers, wrapUp } from './wrap-up.ts';

/** Sent to the actor's parent, which is an agent or for a researcher a run, when the run's actor has nothing more to do. */
export interface RunOver {
  type: 'run over';
  id: string;
  scope: RunScope;
}

type RunEvent =
  /** A phase has ended, and may call for the next move itself. */
  | { type: 'done'; move?: Move }
  /** Expected failures are in the journal. What a phase throws is a lost lease, or a bug. */
  | { type: 'threw'; error: unknown }
  | { type: 'drain' | 'time is up' }
  | { type: 'research'; scope: RunScope; over(this: void): void }
  | RunOver;

/** A researcher is an actor of this very machine. */
const researcher = (): AnyActorLogic => runMachine;

/**
 * The work of one state, which nothing but its own end leaves. So it needs no actor to cancel it, and an actor for each
 * phase would be most of a run's garbage. One that meets the owner's brake leaves the next move to `check`.
 */
const phase =
  (work: (context: RunContext) => Promise<Move | void>) =>
  ({ context, self }: { context: RunContext; self: { send(event: RunEvent): void } }): void =>
    void work(context).then(
      (move) => self.send({ type: 'done', move: move ?? undefined }),
      (error: unknown) => {
        if (error instanceof Braked) context.scope.abort(error);
        self.send(error instanceof Braked ? { type: 'done' } : { type: 'threw', error });
      },
    );

const errorOf = (event: RunEvent): unknown => (event.type === 'threw' ? event.error : undefined);

const towards = (...targets: Move['to'][]) =>
  targets.map((target) => ({
    guard: ({ context }: { context: RunContext }) => context.move?.to === target,
    target,
  }));

export const runMachine = setup({
  types: { input: {} as RunScope, context: {} as RunContext, events: {} as RunEvent },
  guards: {
    isInterrupted: ({ context }) => context.draining || context.timed.signal.aborted,
    isWaiting: ({ context }) => context.scope.lease.run.waiting,
    leaseIsLost: ({ event }) => errorOf(event) instanceof LeaseLost,
  },
  actions: {
    prepare: phase(async ({ scope }) => prepare(scope)),
    gather: phase(async ({ scope }) => getReady(scope)),
    route: phase(async ({ timed }) => route(timed)),
    think: phase(async ({ timed, funds }) => {
      const { short, compaction } = await think(timed);
      return compaction ? { to: 'compact', compaction } : funds.after(short);
    }),
    compact: phase(async ({ timed, move }) =>
      move?.compaction ? compact(timed, move.compaction) : undefined,
    ),
    act: phase(async ({ timed }) => {
      const event = await executeNext(timed);
      // What the researchers of a call that timed out have spent must count before the next reservation.
      if (openCalls(timed.lease.run).length === 0) await recallResearchers(timed.lease);
      return event && { to: 'ask', event };
    }),
    verify: phase(async ({ scope }) => verify(scope)),
    record: phase(async ({ scope, move }) => (move?.event ? scope.lease.append(move.event) : undefined)),
    wrapUp: phase(async ({ scope, move }) => (move?.verdict ? wrapUp(scope, move.verdict) : undefined)),
    end: phase(async ({ scope, move }) => (move?.verdict ? conclude(scope, move.verdict) : undefined)),
    decide: assign({
      // A wait that is cut short comes back here under the same event, whose move has then been made.
      move: ({ context, event }) =>
        (event.type === 'done' && event.move !== context.move && event.move) || decide(context),
    }),
    startTheClock: enqueueActions(({ context, enqueue }) => {
      const delay = timeLeftMs(context.scope.lease.run);
      if (delay !== undefined) enqueue.raise({ type: 'time is up' }, { delay });
    }),
    blameTheHarness: assign({ move: ({ context, event }) => afterBug(context.scope, errorOf(event)) }),
    logUnrecorded: ({ context, event }) =>
      context.scope.log.warn({ err: errorOf(event) }, 'the journal refused a record'),
  },
  delays: { wait: ({ context }) => context.move?.waitMs ?? 0 },
}).createMachine({
  id: 'run',
  context: ({ input: scope, self }) =>
    contextOf(scope, (child) => new Promise((over) => self.send({ type: 'research', scope: child, over }))),
  on: {
    done: '.check',
    threw: [
      { guard: 'leaseIsLost', target: '.over' },
      { actions: 'blameTheHarness', target: '.end' },
    ],
    drain: {
      actions: enqueueActions(({ context, enqueue }) => {
        enqueue.assign({ draining: true });
        for (const id of context.researchers.keys()) enqueue.sendTo(id, { type: 'drain' });
      }),
    },
    research: {
      actions: enqueueActions(({ context, event: { scope, over }, enqueue }) => {
        const id = scope.lease.run.runId;
        enqueue.assign({ researchers: new Map(context.researchers).set(id, over) });
        enqueue(spawnChild(researcher() as never, { id, input: scope } as never));
      }),
    },
    'run over': {
      actions: enqueueActions(({ context, event: { id }, enqueue }) => {
        enqueue.stopChild(id);
        enqueue.assign({ researchers: new Map([...context.researchers].filter(([other]) => other !== id)) });
        enqueue(() => context.researchers.get(id)?.());
      }),
    },
    'time is up': { actions: [assign({ timeIsUp: true }), ({ context }) => context.endTime()] },
  },
  initial: 'prepare',
  states: {
    prepare: { entry: 'prepare', exit: 'startTheClock' },
    check: {
      entry: 'decide',
      always: towards(
        'gather',
        'route',
        'think',
        'act',
        'ask',
        'wait',
        'correct',
        'compact',
        'verify',
        'wrapUp',
        'end',
        'letGo',
      ),
    },
    gather: { entry: 'gather', exit: 'startTheClock' },
    route: { entry: 'route' },
    think: { entry: 'think' },
    act: { entry: 'act' },
    // The wait for the owner holds no actor: the decision brings the run back to `prepare`, in whichever worker.
    ask: { entry: 'record', on: { done: [{ guard: 'isWaiting', target: 'over' }, { target: 'check' }] } },
    wait: { after: { wait: 'check' }, always: { guard: 'isInterrupted', target: 'check' } },
    correct: { entry: 'record' },
    compact: { entry: 'compact' },
    verify: { entry: 'verify' },
    wrapUp: { entry: 'wrapUp' },
    end: { entry: 'end', on: { done: 'over', threw: { actions: 'logUnrecorded', target: 'over' } } },
    letGo: { entry: 'record', on: { done: 'over', threw: 'over' } },
    // Not `final`: that would send an event named after this actor, and XState remembers each event's name for ever.
    over: {
      entry: sendParent(
        ({ self, context }): RunOver => ({ type: 'run over', id: self.id, scope: context.scope }),
      ),
    },
  },
});
