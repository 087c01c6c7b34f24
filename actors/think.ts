/** One model call: through the model's breaker and the money gate, and into the journal. */
import { buildRequest } from '../src/context/request.ts';
import { toCall } from '../src/executor/arguments.ts';
import { type Health, modelBreaker, type Refusal } from '../src/executor/guard.ts';
import { type Draft, MODEL_FAULTS } from '../src/journal/events.ts';
import { callId } from '../src/journal/fold.ts';
import { estimateInput, seemsTruncated } from '../src/models/cost.ts';
import type { Failure, Reply } from '../src/models/model.ts';
import { LOCKOUTS, moveOn, OUTAGES, recover } from '../src/models/recovery.ts';
import { oneLine } from '../src/system/text.ts';
import { ask, type Measured, unasked } from './ask.ts';
import { passGate, type Short } from './money-gate.ts';
import type { RunScope } from './scope.ts';

/** Asks the run's current model once, and records the reply or the failure; unless the money is short. */
export async function think(scope: RunScope): Promise<Short | undefined> {
  const { lease, guard } = scope;
  const { admitted, prepared, modelIndex } = lease.run;
  if (!prepared) throw new Error('a run must be prepared before it thinks');
  const [name = '', ...fallbacks] = prepared.models.slice(modelIndex);
  const model = scope.models.get(name);
  if (!model) {
    await recordFailure(
      scope,
      { ok: false, fault: 'rejected', detail: 'it is no longer in arnes.yaml' },
      unasked(name),
    );
    return undefined;
  }

  const pass = await guard({
    name: modelBreaker(name),
    run: lease.run,
    timeoutMs: model.timeoutMs,
    // The owner is waiting, and there is nothing else to try.
    insists: admitted.route === 'interactive' && fallbacks.length === 0,
    fallbacks: fallbacks.map(modelBreaker),
  });
  if ('waitMs' in pass) {
    await lease.append(skipped(name, pass, fallbacks.length > 0));
    return undefined;
  }

  let health: Health | undefined;
  try {
    const request = buildRequest(lease.run, prepared);
    const room = await passGate(scope, { name, model, request });
    if ('verdict' in room) return room;
    const estimate = estimateInput(request);
    const asked = await ask(scope, { name, model, request: { ...request, ...room }, estimate });
    if (!asked) return undefined;
    const { attempt, measured } = asked;
    if (attempt.ok) await recordReply(scope, attempt, measured, estimate);
    health = attempt.ok ? 'sound' : await recordFailure(scope, attempt, measured);
    return undefined;
  } finally {
    await pass.leave(health);
  }
}

async function recordReply(
  { lease, log }: RunScope,
  reply: Reply,
  measured: Measured,
  estimate: number,
): Promise<void> {
  const { steps, warnings, wrappingUp } = lease.run;
  const { text, attachment } = reply;
  // Not every server heeds `tool_choice`, and the text beside a call is no summary.
  if (wrappingUp)
    return lease.append({ type: 'summed_up', ...measured, text: reply.calls.length > 0 ? '' : text });

  const calls = reply.calls.map((call, index) => toCall(callId(steps.length, index), call));
  await lease.append({ type: 'replied', ...measured, text, calls, cut: reply.cut || undefined, attachment });
  if (seemsTruncated(measured.usage, estimate) && !warnings.includes('truncated_input')) {
    const detail = `about ${estimate} tokens were sent to "${measured.model}" and it counted ${measured.usage.input}: its server seems to truncate requests; raise the server's context length`;
    log.warn(detail);
    await lease.append({ type: 'warned', code: 'truncated_input', detail });
  }
}

/** Gives what the failure shows of the model's health. */
async function recordFailure(
  { lease, toolbox, random, log }: RunScope,
  failure: Failure,
  measured: Measured,
): Promise<Health | undefined> {
  const { attempts, modelIndex, prepared, wrappingUp } = lease.run;
  const hasFallback = modelIndex + 1 < (prepared?.models.length ?? 0);
  const earlier = attempts.filter(({ model }) => model === measured.model).map(({ fault }) => fault);
  const usual = recover(failure, { earlier, hasFallback, jitter: random() });
  // In a wrap-up each model is asked once.
  const response = wrappingUp && usual.action === 'retry' ? moveOn(hasFallback) : usual;
  const { fault } = failure;
  const detail = oneLine(toolbox.redact(failure.detail), 500);
  log.info({ model: measured.model, fault, ...response }, `model call failed: ${detail}`);
  await lease.append({ type: 'model_failed', ...measured, fault, detail, ...response });
  return healthAfter({ fault, detail, ...usual });
}

const skipped = (
  model: string,
  { kind, detail, waitMs }: Refusal,
  hasFallback: boolean,
): Draft<'model_failed'> => ({
  type: 'model_failed',
  ...unasked(model),
  fault: MODEL_FAULTS.find((fault) => fault === kind) ?? 'transient',
  detail: `its breaker is open: ${detail}`,
  ...moveOn(hasFallback),
  openForMs: waitMs,
});

function healthAfter({
  fault: kind,
  detail,
  action,
}: Pick<Draft<'model_failed'>, 'fault' | 'detail' | 'action'>): Health | undefined {
  if (LOCKOUTS.includes(kind)) return { kind, detail, blame: 'certain' };
  // A rate limit that is being waited out is the provider at work.
  if (kind === 'rate_limit') return action === 'retry' ? undefined : { kind, detail, blame: 'certain' };
  return OUTAGES.includes(kind) ? { kind, detail, blame: 'likely' } : 'sound';
}
