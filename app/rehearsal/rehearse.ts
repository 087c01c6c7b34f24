/** One run of an agent as it stands, on its real models, in a scratch fleet where each call gets a canned result. */
import type { Agent } from '../../src/config/agent.ts';
import { decide } from '../../src/journal/decisions.ts';
import type { EventOf, Thread } from '../../src/journal/events.ts';
import { answerOf, awaitedCall, type RunState } from '../../src/journal/run-state.ts';
import { LOCKOUTS, OUTAGES } from '../../src/models/recovery.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { Replayed } from '../../src/tools/caller.ts';
import { metered } from '../evals/metered.ts';
import type { Fleet } from '../operations/fleet.ts';
import { type InertCall, openScratch, type Scratch } from '../scratch/scratch.ts';
import { seedMemory, seedThread } from '../scratch/seeds.ts';
import type { Canned } from './canned.ts';

/** All that a run meets besides its agent. */
export interface Scene
  extends Pick<EventOf<'admitted'>, 'route' | 'task' | 'data' | 'heritage' | 'dataHeritage'> {
  /** The time that the model is told. Default: now. */
  at?: number;
  memory: Parameters<typeof seedMemory>[1];
  thread?: Thread;
  cannedFor(this: void, run: RunState, callId: string): Canned;
}

/** `fleet` is the real one, which only pays for the model calls. */
export interface Stage {
  fleet: Fleet;
  agent: Agent;
  signal: AbortSignal;
}

export const stopped = (): Obstacle => new Obstacle('Stopped before the end.');

const THREAD = 'rehearsal';

/** A `verify` command is the owner's program, which may do anything, so it is left out. */
const disarmed = (agent: Agent): Agent => ({
  ...agent,
  verify: agent.verify.map((check) => ({ ...check, command: undefined })),
  judge: undefined,
});

/** The run has ended, unless it was about to wait for a provider. Each has a store of its own, so no breaker carries over. */
export async function rehearse(scene: Scene, { fleet, agent, signal }: Stage): Promise<RunState> {
  const { setup } = fleet;
  const { at, memory, thread, cannedFor, ...task } = scene;
  const shiftMs = at === undefined ? 0 : at - setup.clock();
  const cannedOf = ({ run, context }: InertCall): Canned =>
    cannedFor(run, context.callId.slice(run.runId.length + 1));
  const scratch = await openScratch(setup, {
    models: new Map(
      [...setup.models].map(([name, model]) => [name, metered(model, { fleet, agent: agent.name })]),
    ),
    clock: () => setup.clock() + shiftMs,
    agents: (one) => (one.name === agent.name ? disarmed(agent) : one),
    assess: (call) => ({ risk: cannedOf(call).risk }),
    tools(call) {
      const { text, fault, labels, heritage } = cannedOf(call);
      return new Replayed({ text, fault, labels, heritage });
    },
  });
  try {
    await seedMemory(scratch.fleet, memory);
    if (thread) await seedThread(scratch.fleet, { agent: agent.name, thread: THREAD }, thread);
    const runId = await scratch.begin({ ...task, agent: agent.name, thread: thread && THREAD });
    const run = await watch(scratch, runId, cannedFor, signal);
    if (signal.aborted) throw stopped();
    return run;
  } finally {
    await scratch.stop();
  }
}

function watch(
  scratch: Scratch,
  runId: string,
  cannedFor: Scene['cannedFor'],
  signal: AbortSignal,
): Promise<RunState> {
  const { redis, queue } = scratch.fleet;
  let latest: RunState;
  return scratch.watch(runId, {
    signal,
    until(run) {
      latest = run;
      return run.parked !== undefined;
    },
    async approve({ id, agent, expiresAt }) {
      const { decision } = cannedFor(latest, awaitedCall(latest)?.id ?? '');
      if (decision !== 'expired') return decision === 'approved';
      await decide(redis, id, Date.parse(expiresAt) + 1);
      await queue.wakeNext(agent);
      return undefined;
    },
  });
}

/** The model's own words, or the harness's for want of them. */
export const answerGiven = (run: RunState): string => answerOf(run)?.text.trim() ?? run.ended?.output ?? '';

/** Those that replied. */
export const modelsOf = ({ steps }: RunState): string[] => [
  ...new Set(steps.map(({ reply }) => reply.model)),
];

/**
 * What went against the run that is not its agent's doing: a provider that is down or shut, a halt, or the day's money.
 * A run that fell back for such a cause is not the agent at its best either.
 */
export function troubleOf({ steps, failures, consulted, ended }: RunState): string | undefined {
  const lost = [...steps.flatMap((step) => step.failures), ...failures].filter(
    ({ action, fault }) => action !== 'retry' && [...OUTAGES, ...LOCKOUTS].includes(fault),
  );
  if (lost.length > 0)
    return [...new Set(lost.map(({ model, detail }) => `model "${model}": ${detail}`))].join('; ');
  if (ended?.reason === 'budget' && ended.detail.includes('dailyUsd')) return ended.detail;
  const unheard = consulted.findLast(({ purpose }) => purpose !== 'summary');
  return unheard?.failure && `model "${unheard.model}", for ${unheard.purpose}: ${unheard.failure}`;
}
