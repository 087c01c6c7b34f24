import type { Risk } from '../config/words.ts';
import { iso } from '../system/clock.ts';
import { sum } from '../system/numbers.ts';
import { oneLine } from '../system/text.ts';
import type { EventOf, Fault, JournalEvent, Sections } from './events.ts';
import { fold } from './fold.ts';
import type { Sources } from './heritage.ts';
import { sourcesOf } from './labels.ts';
import { type Run, roundUsd, toRun } from './run.ts';
import type { CallState, Step } from './run-state.ts';
import type { Score } from './scores.ts';
import { note } from './trace-notes.ts';
import { systemOf, toolsShown } from './view.ts';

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
  /** `tokensCached` as a share of `tokensIn`. */
  cacheShare: number;
  /** `tokensIn`, divided by the estimates. */
  sections: Sections;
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
  /** Of a researcher, the id of the run that it works for; and the ids of this run's own researchers. */
  parent: string | null;
  researchers: string[];
  /** The sources that gave the run each label. */
  read: Sources;
  task: string;
  data: string | null;
  /** The system prompt and the tools that the model was given. */
  system: string | null;
  tools: string[];
  /** The share of all its steps' input that was read from the provider's cache. */
  cacheShare: number;
  steps: TracedStep[];
  events: TracedEvent[];
  scores: { by: Score['by']; score: number; why: string; at: string; model?: string; costUsd?: number }[];
}

export function toTrace(runId: string, journal: readonly JournalEvent[], scores: Score[] = []): Trace {
  const run = fold(runId, journal);
  const events: TracedEvent[] = [];
  let step = 0;
  for (const [index, event] of journal.entries()) {
    if (event.type === 'replied') step++;
    const noted = note(
      event,
      run,
      events.some(({ type }) => type === 'started'),
    );
    // Going on after a decision is part of the decision.
    const isExpected = event.type === 'claimed' && journal[index - 1]?.type === 'decided';
    if (noted && !isExpected) events.push({ at: iso(event.at), step, ...noted });
  }
  return {
    run: toRun(run),
    parent: run.admitted.parent?.runId ?? null,
    researchers: [...run.researchers.keys()],
    read: sourcesOf(run),
    task: run.admitted.task,
    data: run.admitted.data ?? null,
    system: run.prepared ? systemOf(run.prepared) : null,
    tools: toolsShown(run)
      .map(({ name }) => name)
      .toSorted(),
    cacheShare: cacheShareOf(run.steps.map(({ reply }) => reply)),
    steps: run.steps.map(traceStep),
    events,
    scores: scores.map(({ by, score, why, at, model, costUsd }) => ({
      by,
      score,
      why,
      at: iso(at),
      model,
      costUsd,
    })),
  };
}

function traceStep({ reply, calls }: Step, _index: number, steps: Step[]): TracedStep {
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
    cacheShare: cacheShareOf([reply]),
    sections: sectionsOf(reply, steps.find((step) => step.reply.model === reply.model)?.reply ?? reply),
    tokensEstimated: reply.usage.estimated ?? false,
    costUsd: roundUsd(reply.costUsd),
    latencyMs: reply.latencyMs,
    calls: calls.map(traceCall),
  };
}

function cacheShareOf(replies: EventOf<'replied'>[]): number {
  const input = sum(replies.map(({ usage }) => usage.input));
  return input > 0 ? Number((sum(replies.map(({ usage }) => usage.cacheRead)) / input).toFixed(3)) : 0;
}

/**
 * Each section is scaled as the model's first request was, so that one which has not changed keeps its figure. The last
 * takes what is left. If nothing is, the request is scaled by itself.
 */
function sectionsOf(reply: EventOf<'replied'>, first: EventOf<'replied'>): Sections {
  const estimates = Object.entries(reply.sections ?? {});
  const ratio = first.usage.input / sum(Object.values(first.sections ?? {}));
  const scaled = estimates.slice(0, -1).map(([, tokens]) => Math.floor(tokens * ratio));
  const left = reply.usage.input - sum(scaled);
  if (!(left >= 0) && first !== reply) return sectionsOf(reply, reply);
  return Object.fromEntries(estimates.map(([name], index) => [name, scaled[index] ?? left]));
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
