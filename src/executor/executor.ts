/** The one path from a model's call to a tool: clear it, ask the tool's breaker, record the intent, run, record the result. */
import type { Draft } from '../journal/events.ts';
import type { Lease } from '../journal/lease.ts';
import { LeaseLost } from '../journal/lease-errors.ts';
import { type CallState, latestCalls, openCalls, type RunState } from '../journal/run-state.ts';
import { stopwatch } from '../system/clock.ts';
import { logFailure } from '../telemetry/log.ts';
import { callSpan } from './call-span.ts';
import { clear } from './clearance.ts';
import { errandOf } from './errands.ts';
import type { Execution, Toolbox } from './execution.ts';
import type { Invoked } from './invoke.ts';
import { kept } from './keep.ts';
import { type Made, make } from './make.ts';
import { interruptedResult, isInDoubt, lateResultOf, type Result, refusalOf } from './results.ts';

/**
 * Makes the next open calls: a stretch of reads side by side, or else one write, so that writes keep their order.
 * If one of them needs the owner's approval it stays open, and this gives the question to ask.
 */
export async function executeNext(execution: Execution): Promise<Draft<'asked'> | undefined> {
  const { lease, toolbox } = execution;
  // The calls after a write may depend on it. When its outcome is unknown, the model decides about them afresh.
  if (latestCalls(lease.run).some(isInDoubt)) {
    await closeOpenCalls(lease);
    return undefined;
  }

  const open = openCalls(lease.run);
  const mayWrite = ({ tool }: CallState): boolean => {
    const declared = toolbox.tools.get(tool);
    return (
      declared !== undefined &&
      (declared.risk !== 'green' || Boolean(declared.assess ?? declared.appraise ?? declared.only))
    );
  };
  const firstWrite = open.findIndex(mayWrite);
  const batch = firstWrite < 0 ? open : open.slice(0, Math.max(1, firstWrite));
  const outcomes = await Promise.allSettled(batch.map((call) => execute(call, execution)));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  return outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' && outcome.value) || [])[0];
}

/** Gives each open call a result, without making it. */
export async function closeOpenCalls(lease: Lease): Promise<void> {
  for (const call of openCalls(lease.run)) {
    await lease.append({ type: 'result', callId: call.id, latencyMs: 0, ...interruptedResult(call) });
  }
}

async function execute(call: CallState, execution: Execution): Promise<Draft<'asked'> | undefined> {
  const { lease, toolbox, log } = execution;
  const isKnown =
    errandOf(call) ||
    toolbox.tools.has(call.tool) ||
    lease.run.prepared?.aids?.some(({ name }) => name === call.tool);
  // A name that the model made up is content.
  const span = callSpan(execution.span, { id: call.id, tool: isKnown ? call.tool : 'unknown' });
  const elapsed = stopwatch();
  const recorded = (result: Result, run: RunState, latencyMs: number) => ({
    ...safe(result, toolbox, run),
    callId: call.id,
    latencyMs,
  });
  const recordLate = async (invoked: Invoked | undefined): Promise<void> => {
    const late = await lateResultOf(invoked);
    if (late)
      await lease.recordLate(call.tool, { type: 'late_result', ...recorded(late, lease.run, elapsed()) });
  };

  let made: Made = {};
  let [isLate, isAsked] = [false, false];
  try {
    const cleared = await clear(call, { ...execution, span });
    if (cleared && 'ask' in cleared) {
      span.set(() => ({ 'arnes.approval.id': cleared.ask.approvalId }));
      isAsked = true;
      return cleared.ask;
    }
    made = !cleared || 'text' in cleared ? { result: cleared } : await make(cleared, { ...execution, span });
    if (made.result && !made.invoked) made = { result: refusalOf(call, made.result) };
    isLate = made.result?.fault === 'unknown';
    const { result } = made;
    const latencyMs = elapsed();
    if (result) await lease.appendResult((run) => ({ type: 'result', ...recorded(result, run, latencyMs) }));
    return undefined;
  } catch (error) {
    // The worker that has the run now will call this write unknown, and this one knows better.
    isLate ||=
      error instanceof LeaseLost &&
      openCalls(lease.run).some((open) => open.id === call.id && isInDoubt(open));
    throw error;
  } finally {
    const { result } = made;
    span
      .set(() => ({ 'arnes.risk': isAsked ? 'red' : result?.risk, 'arnes.attempts': result?.attempts }))
      .setContent(() => ({
        'gen_ai.tool.call.arguments': call.args,
        'gen_ai.tool.call.result': result?.fault ? undefined : result?.text,
      }))
      .end(result || isAsked ? result?.fault : 'interrupted');
    if (isLate) recordLate(made.invoked).catch(logFailure(log, 'recording a late result'));
  }
}

const safe = (result: Result, { redact }: Toolbox, run: RunState): Result => ({
  ...result,
  text: kept(redact(result.text), run),
});
