/** A trace that stays small however long its calls' arguments and results are, for a page that reads it again and again. */
import type { History } from '../../src/journal/history.ts';
import type { Trace, TracedCall, TracedStep } from '../../src/journal/trace.ts';
import { UsageError } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';
import { traceRun } from './trace.ts';

const MOST_CHARS = 2000;

export interface TimelineCall extends Omit<TracedCall, 'args'> {
  /** As indented JSON; or as the model wrote them, if they could not be read. */
  args: string;
  /** Whether `args` or `result` is only the start. */
  cut: boolean;
  /** The ids of the researchers that it started. */
  researchers: string[];
}

export interface TimelineStep extends Omit<TracedStep, 'calls'> {
  calls: TimelineCall[];
}

export interface Timeline extends Omit<Trace, 'steps'> {
  steps: TimelineStep[];
}

export async function timelineOf(history: History, prefix: string): Promise<Timeline> {
  const trace = await traceRun(history, prefix);
  const started = trace.researchers.length > 0 ? await researchersByCall(history, trace.run.runId) : [];
  const steps = trace.steps.map((step, stepIndex) => ({
    ...step,
    calls: step.calls.map((call, index) => ({
      ...shortened(call),
      researchers: started[stepIndex]?.[index] ?? [],
    })),
  }));
  return { ...trace, steps };
}

/** One call in whole. Steps and calls count from 1. */
export async function tracedCall(
  history: History,
  prefix: string,
  { step, call }: { step: number; call: number },
): Promise<TracedCall> {
  const { run, steps } = await traceRun(history, prefix);
  const traced = steps[step - 1]?.calls[call - 1];
  if (!traced) throw new UsageError(`Run ${run.runId} has no call ${call} in step ${step}.`);
  return traced;
}

function shortened(call: TracedCall): Omit<TimelineCall, 'researchers'> {
  const args = typeof call.args === 'string' ? call.args : JSON.stringify(call.args, undefined, 2);
  return {
    ...call,
    args: shorten(args, MOST_CHARS),
    result: call.result && shorten(call.result, MOST_CHARS),
    cut: Math.max(args.length, call.result?.length ?? 0) > MOST_CHARS,
  };
}

/** By step, and then by call. */
async function researchersByCall(history: History, runId: string): Promise<string[][][]> {
  const journal = await history.journal(runId);
  const started = new Map(
    journal.flatMap((event) => (event.type === 'delegated' ? [[event.callId, event.researchers]] : [])),
  );
  return journal
    .filter((event) => event.type === 'replied')
    .map(({ calls }) => calls.map(({ id }) => started.get(id) ?? []));
}
