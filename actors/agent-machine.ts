/** An agent: a long-lived actor whose state is its mode, and whose children are its runs in this process. */
import { assign, emit, enqueueActions, setup, spawnChild, stopChild } from 'xstate';
import type { Mode } from '../src/config/words.ts';
import { MODE_AFTER } from '../src/journal/run.ts';
import type { Logger } from '../src/telemetry/log.ts';
import { type RunOver, runMachine } from './run-machine.ts';
import type { RunScope } from './scope.ts';

interface AgentContext {
  log: Logger;
  /** The mode that the agent's last run, in any process, left it in. */
  mode: Mode;
  /** The ids of the running children. */
  runs: string[];
}

type AgentEvent = { type: 'run'; scope: RunScope; mode: Mode } | { type: 'drain'; only?: RunScope } | RunOver;

// One process can hold a run twice for a moment: while it aborts a lease that it lost, it may be given the next.
const childId = ({ lease: { run } }: RunScope): string => `${run.runId}/${run.epoch}`;

const towards = (...modes: Mode[]) =>
  modes.map((mode) => ({
    guard: ({ context }: { context: AgentContext }) => context.mode === mode,
    target: mode,
  }));

export const agentMachine = setup({
  types: {
    input: {} as Pick<AgentContext, 'log' | 'mode'>,
    context: {} as AgentContext,
    events: {} as AgentEvent,
    emitted: {} as { type: 'released'; scope: RunScope },
  },
  actors: { run: runMachine },
  actions: {
    announce: ({ context, event }) => {
      if (event.type === 'run over') context.log.info({ mode: context.mode }, `is now ${context.mode}`);
    },
  },
}).createMachine({
  id: 'agent',
  context: ({ input }) => ({ ...input, runs: [] }),
  initial: 'normal',
  states: {
    normal: { entry: 'announce', always: towards('degraded', 'dead') },
    degraded: { entry: 'announce', always: towards('normal', 'dead') },
    dead: { entry: 'announce', always: towards('normal', 'degraded') },
  },
  on: {
    run: {
      actions: enqueueActions(({ context, event: { scope, mode }, enqueue }) => {
        enqueue.assign({ mode, runs: [...context.runs, childId(scope)] });
        enqueue(spawnChild('run', { id: childId(scope), input: scope }));
      }),
    },
    drain: {
      actions: enqueueActions(({ context, event: { only }, enqueue }) => {
        for (const id of context.runs)
          if (!only || id === childId(only)) enqueue.sendTo(id, { type: 'drain' });
      }),
    },
    'run over': {
      actions: [
        // A child that has finished stays in memory until it is stopped.
        stopChild(({ event }) => event.id),
        assign(({ context, event }) => {
          const outcome = event.scope.lease.run.ended?.outcome;
          return {
            mode: (outcome && MODE_AFTER[outcome]) ?? context.mode,
            runs: context.runs.filter((id) => id !== event.id),
          };
        }),
        emit(({ event }) => ({ type: 'released', scope: event.scope })),
      ],
    },
  },
});
