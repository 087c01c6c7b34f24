/** Puts what became of a model call into the journal, with what is to be done about it. */
import type { Sendable } from '../src/context/plan.ts';
import { toCall } from '../src/executor/arguments.ts';
import type { Health, Refusal } from '../src/executor/guard.ts';
import { MODEL_FAULTS } from '../src/journal/codes.ts';
import { callId, type RunState } from '../src/journal/run-state.ts';
import { seemsTruncated } from '../src/models/cost.ts';
import type { Failure, Reply } from '../src/models/model.ts';
import { moveOn, recover } from '../src/models/recovery.ts';
import { oneLine } from '../src/system/text.ts';
import { type Measured, unasked } from './ask.ts';
import { healthAfter } from './model-health.ts';
import type { RunScope } from './scope.ts';

const hasFallback = ({ modelIndex, prepared }: RunState): boolean =>
  modelIndex + 1 < (prepared?.models.length ?? 0);

export async function recordReply(
  { lease, log, toolbox: { redact } }: RunScope,
  reply: Reply,
  measured: Measured,
  { request, sections, tokens, room }: Sendable,
): Promise<void> {
  const { steps, warnings, wrappingUp } = lease.run;
  const text = redact(reply.text);
  // What a provider has signed cannot be changed, so it is left out whole.
  const attached = JSON.stringify(reply.attachment) ?? '';
  const attachment = redact(attached) === attached ? reply.attachment : undefined;
  // Not every server heeds `tool_choice`, and the text beside a call is no summary.
  if (wrappingUp)
    return lease.append({ type: 'summed_up', ...measured, text: reply.calls.length > 0 ? '' : text });

  await lease.append({
    type: 'replied',
    ...measured,
    text,
    calls: reply.calls.map((call, index) => toCall(callId(steps.length, index), call, redact)),
    cut: reply.cut || undefined,
    attachment,
    sections,
    room: Number.isFinite(room) ? room : undefined,
  });
  if (!warnings.includes('truncated_input') && seemsTruncated(measured.usage, { request, tokens })) {
    const detail = `about ${tokens} tokens were sent to "${measured.model}" and it counted ${measured.usage.input}: its server seems to truncate requests; raise the server's context length`;
    log.warn(detail);
    await lease.append({ type: 'warned', code: 'truncated_input', detail });
  }
}

/** Gives what the failure shows of the model's health. `isFinal` means that asking this model again cannot help. */
export async function recordFailure(
  { lease, toolbox, random, log }: RunScope,
  failure: Omit<Failure, 'ok'> & { isFinal?: boolean },
  measured: Measured,
): Promise<Health | undefined> {
  const { run } = lease;
  const { fault, window } = failure;
  const earlier = run.attempts
    .filter(({ model }) => model === measured.model)
    .map((attempt) => attempt.fault);
  const usual = recover(failure, { earlier, hasFallback: hasFallback(run), jitter: random() });
  // In a wrap-up each model is asked once, unless all it needs is a shorter request.
  const isFinal = failure.isFinal || (run.wrappingUp && fault !== 'overflow');
  const response = isFinal && usual.action === 'retry' ? moveOn(hasFallback(run)) : usual;
  const detail = oneLine(toolbox.redact(failure.detail), 500);
  log.info({ model: measured.model, fault, ...response }, `model call failed: ${detail}`);
  await lease.append({ type: 'model_failed', ...measured, fault, detail, window, ...response });
  return healthAfter({ fault, detail, ...usual });
}

export const recordSkipped = (
  { lease }: RunScope,
  model: string,
  { kind, detail, waitMs }: Refusal,
): Promise<void> =>
  lease.append({
    type: 'model_failed',
    ...unasked(model),
    fault: MODEL_FAULTS.find((fault) => fault === kind) ?? 'transient',
    detail: `its breaker is open: ${detail}`,
    ...moveOn(hasFallback(lease.run)),
    openForMs: waitMs,
  });
