import type { Mode, Outcome, Route } from '../config/words.ts';
import { iso } from '../system/clock.ts';
import { sum } from '../system/numbers.ts';
import type { Reason } from './events.ts';
import type { RunState } from './run-state.ts';

/** A run as its owner and other programs see it. Times are ISO instants in UTC. */
export interface Run {
  runId: string;
  agent: string;
  /** Its agent's, once it has begun. */
  version: string | null;
  route: Route;
  thread: string | null;
  state: 'queued' | 'running' | 'waiting' | 'ended';
  outcome: Outcome | null;
  reason: Reason | null;
  detail: string | null;
  output: string | null;
  steps: number;
  costUsd: number;
  admittedAt: string;
  dueAt: string | null;
  startedAt: string | null;
  endedAt: string | null;
}

/** Sums of floats show their seams, and no price is finer than this. */
export const roundUsd = (usd: number): number => Number(usd.toFixed(10));

const isoOrNull = (at: number | undefined): string | null => (at === undefined ? null : iso(at));

export function toRun(run: RunState): Run {
  const { admitted, ended } = run;
  return {
    runId: run.runId,
    agent: admitted.agent,
    version: run.prepared?.version?.id ?? null,
    route: admitted.route,
    thread: admitted.thread ?? null,
    state: ended ? 'ended' : run.waiting ? 'waiting' : run.heldBy === undefined ? 'queued' : 'running',
    outcome: ended?.outcome ?? null,
    reason: ended?.reason ?? null,
    detail: ended?.detail ?? null,
    output: ended?.output ?? null,
    steps: run.steps.length,
    costUsd: roundUsd(run.costUsd),
    admittedAt: iso(admitted.at),
    dueAt: isoOrNull(admitted.dueAt),
    startedAt: isoOrNull(run.startedAt),
    endedAt: isoOrNull(ended?.at),
  };
}

/**
 * How long a run has been at work. It adds up the calls, which were timed on the monotonic clock, so neither a jump of
 * the wall clock nor time spent parked, waiting for the owner or with no worker counts.
 */
export function workedMs({ errands, steps, failures, consulted }: RunState): number {
  const failed = [...steps.flatMap((step) => step.failures), ...failures].map(
    (one) => one.latencyMs + one.waitMs,
  );
  const worked = steps.map(({ reply, calls }) => {
    const latencies = (green: boolean): number[] =>
      calls.flatMap(({ result }) => (result && (result.risk === 'green') === green ? result.latencyMs : []));
    return reply.latencyMs + Math.max(0, ...latencies(true)) + sum(latencies(false));
  });
  const onErrands = errands.map(({ result }) => result?.latencyMs ?? 0);
  return sum([...onErrands, ...failed, ...worked, ...consulted.map(({ latencyMs }) => latencyMs)]);
}

/** The mode that an outcome puts its agent in. The other outcomes say nothing of the agent's health. */
export const MODE_AFTER: Partial<Record<Outcome, Mode>> = {
  done: 'normal',
  partial: 'degraded',
  failed: 'dead',
};
