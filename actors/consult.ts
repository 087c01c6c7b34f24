/** A model call that the harness makes for itself. It is tried once. */
import { type Health, modelBreaker } from '../src/executor/guard.ts';
import type { EventOf } from '../src/journal/events.ts';
import { quote } from '../src/models/quote.ts';
import { oneLine } from '../src/system/text.ts';
import { ask, type Measured, type Question, unasked } from './ask.ts';
import { healthAfter } from './model-health.ts';
import { passGate } from './money-gate.ts';
import type { RunScope } from './scope.ts';

/** Beside what the model's settings keep for thinking. */
const MOST_OUTPUT = 4096;

/** Gives the model's answer, if there is one. Either way the journal says what happened. */
export async function consult(
  scope: RunScope,
  purpose: EventOf<'consulted'>['purpose'],
  question: Question,
): Promise<string | undefined> {
  const { lease, guard, toolbox } = scope;
  const { name, model } = question;
  const maxOutput = Math.min(
    question.request.maxOutput ?? model.maxOutput,
    MOST_OUTPUT + (model.thinkingTokens ?? 0),
  );
  const request = { ...question.request, maxOutput, purpose };
  const fail = async (why: string, measured: Measured = unasked(name)): Promise<undefined> => {
    await lease.append({ type: 'consulted', ...measured, purpose, text: '', failure: why });
    return undefined;
  };

  const leftUsd = (lease.run.prepared?.limits.usd ?? 0) - lease.run.costUsd;
  const { usd } = quote(request, { name, model, run: lease.run, dailyUsd: Number.POSITIVE_INFINITY });
  // A run can do without a router or a summary, so those must not starve it. It cannot do without its judge.
  if (purpose !== 'judging' && usd > Math.max(0, leftUsd / 2))
    return fail('it could cost over half of what the run has left');

  const pass = await guard({ name: modelBreaker(name), run: lease.run, timeoutMs: model.timeoutMs });
  if ('waitMs' in pass) return fail(`its breaker is open: ${pass.detail}`);
  let health: Health | undefined;
  try {
    const room = await passGate(scope, { name, model, request });
    if ('verdict' in room) return await fail(room.verdict.detail);
    const asked = await ask(scope, { ...question, request: { ...request, ...room } });
    if (!asked) return undefined;

    const { attempt, measured } = asked;
    if (!attempt.ok) {
      const detail = oneLine(toolbox.redact(attempt.detail), 500);
      // The run's own next call asks the same model, and is the better witness of its health.
      if (purpose !== 'summary') health = healthAfter({ fault: attempt.fault, detail, action: 'retry' });
      return await fail(detail, measured);
    }
    health = 'sound';
    if (attempt.calls.length > 0) return await fail('it called a tool instead', measured);
    await lease.append({ type: 'consulted', ...measured, purpose, text: toolbox.redact(attempt.text) });
    return attempt.text;
  } finally {
    await pass.leave(health);
  }
}
