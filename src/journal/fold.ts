/** A run's state is a pure fold over its journal. Resuming, tracing and building a request all start here. */
import type { Call, EventOf, JournalEvent } from './events.ts';

export interface CallState extends Call {
  intent?: EventOf<'intent'>;
  result?: EventOf<'result'>;
}

export interface Step {
  /** The model calls that failed before this reply came. */
  failures: EventOf<'model_failed'>[];
  reply: EventOf<'replied'>;
  calls: CallState[];
}

export interface RunState {
  runId: string;
  admitted: EventOf<'admitted'>;
  prepared?: EventOf<'prepared'>;
  ended?: EventOf<'ended'>;
  startedAt?: number;
  /** How many times the run has been claimed. */
  epoch: number;
  /** The worker that holds it, or last did, unless that worker let go. */
  heldBy?: string;
  /** Resumes after a crash since the run last made progress. */
  fruitlessResumes: number;
  steps: Step[];
  /** The model calls that have failed since the last reply. */
  failures: EventOf<'model_failed'>[];
  /** The place in the fallback chain. */
  modelIndex: number;
  warnings: string[];
  costUsd: number;
}

export function fold(runId: string, [admitted, ...rest]: readonly JournalEvent[]): RunState {
  if (admitted?.type !== 'admitted')
    throw new Error(`the journal of ${runId} does not begin with its admission`);
  const start = {
    epoch: 0,
    fruitlessResumes: 0,
    steps: [],
    failures: [],
    modelIndex: 0,
    warnings: [],
    costUsd: 0,
  };
  return rest.reduce<RunState>(apply, { runId, admitted, ...start });
}

export function apply(run: RunState, event: JournalEvent): RunState {
  switch (event.type) {
    case 'admitted':
      throw new Error(`run ${run.runId} was admitted twice`);
    case 'claimed':
      return {
        ...run,
        startedAt: run.startedAt ?? event.at,
        epoch: run.epoch + 1,
        heldBy: event.worker,
        fruitlessResumes: run.fruitlessResumes + (run.heldBy === undefined ? 0 : 1),
      };
    case 'prepared':
      return { ...run, prepared: event };
    case 'replied':
      return {
        ...run,
        steps: [...run.steps, { failures: run.failures, reply: event, calls: event.calls }],
        failures: [],
        fruitlessResumes: 0,
        costUsd: run.costUsd + event.costUsd,
      };
    case 'model_failed':
      return {
        ...run,
        failures: [...run.failures, event],
        modelIndex: run.modelIndex + (event.action === 'fall_back' ? 1 : 0),
        costUsd: run.costUsd + event.costUsd,
      };
    case 'intent':
      return withCall(run, event.callId, { intent: event });
    case 'result':
      return { ...withCall(run, event.callId, { result: event }), fruitlessResumes: 0 };
    case 'warned':
      return { ...run, warnings: [...run.warnings, event.code] };
    case 'suspended':
      return { ...run, heldBy: undefined };
    case 'ended':
      return { ...run, ended: event };
  }
}

/** Calls belong to the last step: the next reply is not asked for until each of them has its result. */
function withCall(run: RunState, callId: string, change: Partial<CallState>): RunState {
  const step = run.steps.at(-1);
  if (!step) throw new Error(`run ${run.runId} has no call ${callId}`);
  const calls = step.calls.map((call) => (call.id === callId ? { ...call, ...change } : call));
  return { ...run, steps: run.steps.with(-1, { ...step, calls }) };
}

/** The calls that have no result yet, in the model's order. */
export const openCalls = (run: RunState): CallState[] =>
  run.steps.at(-1)?.calls.filter(({ result }) => !result) ?? [];

export const allCalls = (run: RunState): CallState[] => run.steps.flatMap(({ calls }) => calls);

/** The model's final reply: one that calls nothing. */
export function answerOf(run: RunState): EventOf<'replied'> | undefined {
  const step = run.steps.at(-1);
  return step?.calls.length === 0 ? step.reply : undefined;
}

/** Nine letters and digits, which every provider accepts. It is unique within the run. */
export const callId = (step: number, index: number): string =>
  `s${String(step + 1).padStart(5, '0')}c${index.toString(36).padStart(2, '0')}`;
