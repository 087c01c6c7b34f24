import type { Seat } from '../src/context/window.ts';
import type { EventOf } from '../src/journal/events.ts';
import { costUsd, usageOf } from '../src/models/cost.ts';
import type { Failure, ModelRequest, OnText, Reply } from '../src/models/model.ts';
import { flawOf } from '../src/models/soundness.ts';
import { stopwatch } from '../src/system/clock.ts';
import { chatSpan, noteAttempt } from './chat-span.ts';
import type { RunScope } from './scope.ts';

export type Measured = Pick<EventOf<'replied'>, 'model' | 'usage' | 'costUsd' | 'latencyMs'>;

export const unasked = (model: string): Measured => ({
  model,
  usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  costUsd: 0,
  latencyMs: 0,
});

export interface Question extends Seat {
  request: ModelRequest;
  /** The request's tokens, in case the provider does not count them. */
  estimate: number;
  onText?: OnText;
}

/** Sends one request, and measures it. Undefined means that the run was aborted meanwhile. */
export async function ask(
  { signal, span: parent }: Pick<RunScope, 'signal' | 'span'>,
  { name, model, request, estimate, onText }: Question,
): Promise<{ attempt: Reply | Failure; measured: Measured } | undefined> {
  const span = chatSpan(parent, { name, model, request, isWatched: onText !== undefined });
  const elapsed = stopwatch();
  let failure: string | undefined = 'aborted';
  try {
    const given = await model.complete(request, signal, onText);
    const latencyMs = elapsed();
    const usage = usageOf(given, { estimate, maxOutput: request.maxOutput ?? model.maxOutput, latencyMs });
    const flaw = given.ok ? flawOf(given, request.tools) : undefined;
    const attempt: Reply | Failure = flaw ? { ok: false, fault: 'malformed', detail: flaw } : given;
    failure = attempt.ok ? undefined : attempt.fault;
    const measured = { model: name, usage, costUsd: costUsd(usage, model.price), latencyMs };
    noteAttempt(span, attempt, measured);
    return { attempt, measured };
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  } finally {
    span.end(failure);
  }
}
