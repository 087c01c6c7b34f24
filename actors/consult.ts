/** A model call that the harness makes for itself. It is tried once, since the run can go on without it. */
import { type Health, modelBreaker } from '../src/executor/guard.ts';
import type { EventOf } from '../src/journal/events.ts';
import { oneLine } from '../src/system/text.ts';
import { ask, type Measured, type Question, unasked } from './ask.ts';
import { healthAfter } from './model-health.ts';
import { passGate } from './money-gate.ts';
import type { RunScope } from './scope.ts';

/** Gives the model's answer, if there is one. Either way the journal says what happened. */
export async function consult(
  scope: RunScope,
  purpose: EventOf<'consulted'>['purpose'],
  question: Question,
): Promise<string | undefined> {
  const { lease, guard, toolbox } = scope;
  const { name, model, request } = question;
  const fail = async (why: string, measured: Measured = unasked(name)): Promise<undefined> => {
    await lease.append({ type: 'consulted', ...measured, purpose, text: '', failure: why });
    return undefined;
  };

  const pass = await guard({ name: modelBreaker(name), run: lease.run, timeoutMs: model.timeoutMs });
  if ('waitMs' in pass) return fail(`its breaker is open: ${pass.detail}`);
  let health: Health | undefined;
  try {
    const room = await passGate(scope, question);
    if ('verdict' in room) return await fail(room.verdict.detail);
    const asked = await ask(scope, { ...question, request: { ...request, ...room, purpose } });
    if (!asked) return undefined;

    const { attempt, measured } = asked;
    if (!attempt.ok) {
      const detail = oneLine(toolbox.redact(attempt.detail), 500);
      health = healthAfter({ fault: attempt.fault, detail, action: 'retry' });
      return await fail(detail, measured);
    }
    health = 'sound';
    if (attempt.calls.length > 0) return await fail('it called a tool instead', measured);
    await lease.append({ type: 'consulted', ...measured, purpose, text: attempt.text });
    return attempt.text;
  } finally {
    await pass.leave(health);
  }
}
