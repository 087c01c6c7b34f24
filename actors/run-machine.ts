/**
 * One run, from its claim until it ends or lets go. The machine keeps no state of its own worth saving: each phase
 * appends to the journal, and `check` reads the journal to pick the next. That is why a resumed run needs no snapshot.
 */
import { assign, fromPromise, sendParent, setup } from 'xstate';
import { closeOpenCalls, executeNext } from '../src/executor/executor.ts';
import { openCalls } from '../src/journal/fold.ts';
import { LeaseLost } from '../src/journal/lease.ts';
import { messageOf } from '../src/system/errors.ts';
import { endingOf, type Verdict, verdictOf } from './endings.ts';
import { prepare } from './prepare.ts';
import type { RunScope } from './scope.ts';
import { think } from './think.ts';

export interface RunContext {
  scope: RunScope;
  draining: boolean;
  verdict?: Verdict;
}

/** Sent to the agent's actor when the run's actor has nothing more to do. */
export interface RunOver {
  type: 'run over';
  id: string;
  scope: RunScope;
}

const phase = <Output>(work: (context: RunContext) => Promise<Output>) =>
  fromPromise<Output, RunContext>(({ input }) => work(input));

const input = ({ context }: { context: RunContext }): RunContext => context;

/** Expected failures are in the journal by now. What is thrown is a lost lease, or a bug. */
const onError = [
  { guard: 'leaseIsLost', target: 'over' },
  { actions: 'blameTheHarness', target: 'wrapUp' },
] as const;

const errorOf = (event: object): unknown => ('error' in event ? event.error : undefined);

export const runMachine = setup({
  types: { input: {} as RunScope, context: {} as RunContext, events: {} as { type: 'drain' } },
  actors: {
    prepare: phase(({ scope }) => prepare(scope)),
    think: phase(({ scope }) => think(scope)),
    act: phase(({ scope }) => executeNext(scope.toolbox, scope)),
    suspend: phase(({ scope }) => scope.lease.append({ type: 'suspended' })),
    wrapUp: phase(async ({ scope: { lease }, verdict }) => {
      if (!verdict) throw new Error('a run needs a verdict to end');
      await closeOpenCalls(lease);
      await lease.end(endingOf(lease.run, verdict));
    }),
  },
  guards: {
    hasVerdict: ({ context }) => context.verdict !== undefined,
    mustLetGo: ({ context }) => context.draining || context.scope.signal.aborted,
    hasOpenCalls: ({ context }) => openCalls(context.scope.lease.run).length > 0,
    mustWait: ({ context }) => !context.verdict && waitMs(context) > 0,
    leaseIsLost: ({ event }) => errorOf(event) instanceof LeaseLost,
  },
  actions: {
    judge: assign({ verdict: ({ context }) => context.verdict ?? verdictOf(context.scope.lease.run) }),
    blameTheHarness: assign({
      verdict: ({ context: { scope }, event }): Verdict => {
        scope.log.error({ err: errorOf(event) }, 'a run met an unexpected error');
        return {
          outcome: 'failed',
          reason: 'internal_error',
          detail: scope.toolbox.redact(messageOf(errorOf(event))),
        };
      },
    }),
    logUnrecorded: ({ context, event }) =>
      context.scope.log.warn({ err: errorOf(event) }, 'the journal refused a record'),
  },
  delays: { backoff: ({ context }) => waitMs(context) },
}).createMachine({
  id: 'run',
  context: ({ input: scope }) => ({ scope, draining: false }),
  on: { drain: { actions: assign({ draining: true }) } },
  initial: 'prepare',
  states: {
    prepare: {
      invoke: {
        src: 'prepare',
        input,
        onDone: { actions: assign({ verdict: ({ event }) => event.output }), target: 'decide' },
        onError,
      },
    },
    check: {
      entry: 'judge',
      always: [
        { guard: 'hasVerdict', target: 'wrapUp' },
        { guard: 'mustLetGo', target: 'suspend' },
        { guard: 'hasOpenCalls', target: 'act' },
        { target: 'think' },
      ],
    },
    think: { invoke: { src: 'think', input, onDone: 'decide', onError } },
    decide: { always: [{ guard: 'mustWait', target: 'backOff' }, { target: 'check' }] },
    backOff: { after: { backoff: 'check' }, always: { guard: 'mustLetGo', target: 'check' } },
    act: { invoke: { src: 'act', input, onDone: 'check', onError } },
    wrapUp: {
      invoke: { src: 'wrapUp', input, onDone: 'over', onError: { actions: 'logUnrecorded', target: 'over' } },
    },
    suspend: { invoke: { src: 'suspend', input, onDone: 'over', onError: 'over' } },
    // Not `final`: that would send an event named after this actor, and XState remembers each event's name for ever.
    over: {
      entry: sendParent(
        ({ self, context }): RunOver => ({ type: 'run over', id: self.id, scope: context.scope }),
      ),
    },
  },
});

/** What is left of the wait that the last failure set. No clock can make it longer than it was. */
function waitMs({ scope: { lease, clock } }: RunContext): number {
  const { at = 0, waitMs: whole = 0 } = lease.run.failures.at(-1) ?? {};
  return Math.max(0, Math.min(whole, at + whole - clock()));
}
