import { formatDuration } from '../config/duration.ts';
import type { Risk } from '../config/words.ts';
import { iso } from '../system/clock.ts';
import { count, oneLine } from '../system/text.ts';
import type { EventOf, Fault, JournalEvent } from './events.ts';
import { allCalls, type CallState, fold, type RunState, type Step } from './fold.ts';
import { type Run, roundUsd, toRun } from './run.ts';

export interface TracedCall {
  tool: string;
  args: unknown;
  risk: Risk | null;
  /** Null, like `result` and `latencyMs`, while the call is open. */
  ok: boolean | null;
  fault: Fault | null;
  result: string | null;
  latencyMs: number | null;
  /** More than one if a transient fault was retried. */
  attempts: number | null;
}

export interface TracedStep {
  reason: string;
  reasonBy: 'model' | 'harness';
  text: string;
  model: string;
  tokensIn: number;
  tokensOut: number;
  tokensCached: number;
  tokensEstimated: boolean;
  costUsd: number;
  latencyMs: number;
  calls: TracedCall[];
}

/** Something that happened to the run outside its steps. `step` is how many steps came before it. */
export interface TracedEvent {
  at: string;
  step: number;
  type: string;
  detail: string;
}

export interface Trace {
  run: Run;
  task: string;
  data: string | null;
  /** The system prompt and the tools that the model was given. */
  system: string | null;
  tools: string[];
  steps: TracedStep[];
  events: TracedEvent[];
}

export function toTrace(runId: string, journal: readonly JournalEvent[]): Trace {
  const run = fold(runId, journal);
  const events: TracedEvent[] = [];
  let step = 0;
  for (const event of journal) {
    if (event.type === 'replied') step++;
    const noted = note(
      event,
      run,
      events.some(({ type }) => type === 'started'),
    );
    if (noted) events.push({ at: iso(event.at), step, ...noted });
  }
  return {
    run: toRun(run),
    task: run.admitted.task,
    data: run.admitted.data ?? null,
    system: run.prepared?.system ?? null,
    tools: run.prepared?.tools.map(({ name }) => name) ?? [],
    steps: run.steps.map(traceStep),
    events,
  };
}

function traceStep({ reply, calls }: Step): TracedStep {
  const said = reply.text.split('\n').find((line) => line.trim() !== '');
  const tools = [...new Set(calls.map(({ tool }) => tool))].join(', ');
  return {
    reason: oneLine(said ?? `(harness) The model gave no reason for calling ${tools}.`, 240),
    reasonBy: said === undefined ? 'harness' : 'model',
    text: reply.text,
    model: reply.model,
    tokensIn: reply.usage.input,
    tokensOut: reply.usage.output,
    tokensCached: reply.usage.cacheRead,
    tokensEstimated: reply.usage.estimated ?? false,
    costUsd: roundUsd(reply.costUsd),
    latencyMs: reply.latencyMs,
    calls: calls.map(traceCall),
  };
}

const traceCall = ({ tool, args, unparsed, intent, result }: CallState): TracedCall => ({
  tool,
  args: unparsed ?? args,
  risk: result?.risk ?? intent?.risk ?? null,
  ok: result ? result.fault === undefined : null,
  fault: result?.fault ?? null,
  result: result?.text ?? null,
  latencyMs: result?.latencyMs ?? null,
  attempts: result ? (result.attempts ?? 1) : null,
});

function note(
  event: JournalEvent,
  run: RunState,
  started: boolean,
): Pick<TracedEvent, 'type' | 'detail'> | undefined {
  switch (event.type) {
    case 'admitted':
      return { type: event.type, detail: `on the ${event.route} route` };
    case 'claimed':
      return { type: started ? 'resumed' : 'started', detail: `by ${event.worker}` };
    case 'model_failed':
      return {
        type: event.openForMs === undefined ? event.type : 'model_skipped',
        detail: `${event.model} (${event.fault}): ${event.detail}; ${response(event)}`,
      };
    case 'warned':
    case 'wrapping_up':
      return { type: event.type, detail: event.detail };
    case 'corrected': {
      const compacted = event.compacts ? `; ${count(event.step, 'step')} compacted` : '';
      return { type: event.verdict, detail: event.detail + compacted };
    }
    case 'suspended':
      return {
        type: event.type,
        detail: event.halted ? 'the fleet was halted' : 'its worker was asked to stop',
      };
    case 'parked':
      return { type: event.type, detail: `for ${formatDuration(event.waitMs)}: ${event.detail}` };
    case 'late_result': {
      const tool = allCalls(run).find(({ id }) => id === event.callId)?.tool;
      const how = `${event.fault ? 'failed' : 'succeeded'} after ${formatDuration(event.latencyMs)}`;
      return { type: event.type, detail: `${tool} ${how}: ${event.text}` };
    }
    case 'ended':
      return { type: event.type, detail: `${event.outcome}: ${event.detail}` };
    default:
      return undefined;
  }
}

function response({ action, waitMs }: EventOf<'model_failed'>): string {
  if (action === 'retry') return waitMs > 0 ? `trying again in ${formatDuration(waitMs)}` : 'trying again';
  return action === 'fall_back' ? 'going on with the next model' : 'no other model is tried';
}
