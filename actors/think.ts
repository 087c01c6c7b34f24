import { buildRequest } from '../src/context/request.ts';
import { toCall } from '../src/executor/arguments.ts';
import type { EventOf, Usage } from '../src/journal/events.ts';
import { callId } from '../src/journal/fold.ts';
import { costUsd, estimateInput, seemsTruncated, usageOf } from '../src/models/cost.ts';
import type { Failure, Model, ModelRequest, Reply } from '../src/models/model.ts';
import { recover } from '../src/models/recovery.ts';
import { flawOf } from '../src/models/soundness.ts';
import { stopwatch } from '../src/system/clock.ts';
import { oneLine } from '../src/system/text.ts';
import { endSpan, SpanKind, startSpan } from '../src/telemetry/spans.ts';
import type { RunScope } from './scope.ts';

type Measured = Pick<EventOf<'replied'>, 'model' | 'usage' | 'costUsd' | 'latencyMs'>;

/** Asks the run's current model once, and records the reply or the failure. */
export async function think(scope: RunScope): Promise<void> {
  const { lease, signal } = scope;
  const { prepared, modelIndex, steps, warnings } = lease.run;
  if (!prepared) throw new Error('a run must be prepared before it thinks');
  const name = prepared.models[modelIndex] ?? '';
  const model = scope.models.get(name);
  if (!model) {
    const gone: Failure = { ok: false, fault: 'rejected', detail: 'it is no longer in arnes.yaml' };
    return recordFailure(scope, gone, { model: name, usage: usageOf(gone, 0), costUsd: 0, latencyMs: 0 });
  }

  const request = buildRequest(lease.run, prepared);
  const estimate = estimateInput(request);
  const elapsed = stopwatch();
  const asked = await ask(scope, model, request, estimate).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!asked) return;
  const { attempt, usage } = asked;
  const measured = { model: name, usage, costUsd: costUsd(usage, model.price), latencyMs: elapsed() };
  if (!attempt.ok) return recordFailure(scope, attempt, measured);

  const calls = attempt.calls.map((call, index) => toCall(callId(steps.length, index), call));
  const { text, attachment } = attempt;
  await lease.append({
    type: 'replied',
    ...measured,
    text,
    calls,
    cut: attempt.cut || undefined,
    attachment,
  });

  if (seemsTruncated(usage, estimate) && !warnings.includes('truncated_input')) {
    const detail = `about ${estimate} tokens were sent to "${name}" and it counted ${usage.input}: its server seems to truncate requests; raise the server's context length`;
    scope.log.warn(detail);
    await lease.append({ type: 'warned', code: 'truncated_input', detail });
  }
}

async function ask(
  { signal, span: parent }: RunScope,
  model: Model,
  request: ModelRequest,
  estimate: number,
): Promise<{ attempt: Reply | Failure; usage: Usage }> {
  const attributes = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': model.provider,
    'gen_ai.request.model': model.id,
  };
  const span = startSpan(`chat ${model.id}`, parent.spanContext(), attributes, SpanKind.CLIENT);
  let failure: string | undefined = 'aborted';
  try {
    const given = await model.complete(request, signal);
    const usage = usageOf(given, estimate);
    const flaw = given.ok ? flawOf(given, request.tools) : undefined;
    const attempt: Reply | Failure = flaw ? { ok: false, fault: 'malformed', detail: flaw } : given;
    failure = attempt.ok ? undefined : attempt.fault;
    span.setAttributes({
      'gen_ai.usage.input_tokens': usage.input,
      'gen_ai.usage.output_tokens': usage.output,
      'gen_ai.usage.cache_read.input_tokens': usage.cacheRead,
      'gen_ai.usage.cache_write.input_tokens': usage.cacheWrite,
    });
    return { attempt, usage };
  } finally {
    endSpan(span, failure);
  }
}

function recordFailure(
  { lease, toolbox, random, log }: RunScope,
  failure: Failure,
  measured: Measured,
): Promise<void> {
  const { failures, modelIndex, prepared } = lease.run;
  const response = recover(failure, {
    earlier: failures.filter(({ model }) => model === measured.model).map(({ fault }) => fault),
    hasFallback: modelIndex + 1 < (prepared?.models.length ?? 0),
    jitter: random(),
  });
  const detail = oneLine(toolbox.redact(failure.detail), 500);
  log.info({ model: measured.model, fault: failure.fault, ...response }, `model call failed: ${detail}`);
  return lease.append({ type: 'model_failed', ...measured, fault: failure.fault, detail, ...response });
}
