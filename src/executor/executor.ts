/** The one path from a model's call to a tool: clear it, ask the tool's breaker, record the intent, run, record the result. */
import { formatDuration } from '../config/duration.ts';
import { type CallState, openCalls, type RunState } from '../journal/fold.ts';
import { type Lease, LeaseLost } from '../journal/lease.ts';
import { stopwatch } from '../system/clock.ts';
import { pause } from '../system/timing.ts';
import { logFailure } from '../telemetry/log.ts';
import { endSpan, startSpan } from '../telemetry/spans.ts';
import { type Cleared, clear } from './clearance.ts';
import { contextOf, type Execution, type Toolbox } from './execution.ts';
import { type Health, toolBreaker } from './guard.ts';
import { type Invoked, invoke } from './invoke.ts';
import { kept } from './keep.ts';
import { interruptedResult, isInDoubt, lateResultOf, type Result, resultOf } from './results.ts';
import { healthAfter } from './tool-health.ts';

/** The waits before each further attempt at a retryable call that met a transient fault. */
const RETRY_WAITS_MS = [250, 1000];

/** Makes the next open calls: a stretch of reads side by side, or else one write, so that writes keep their order. */
export async function executeNext(execution: Execution): Promise<void> {
  const { lease, toolbox } = execution;
  // The calls after a write may depend on it. When its outcome is unknown, the model decides about them afresh.
  if (lease.run.steps.at(-1)?.calls.some(isInDoubt)) return closeOpenCalls(lease);

  const open = openCalls(lease.run);
  const mayWrite = ({ tool }: CallState): boolean => {
    const declared = toolbox.tools.get(tool);
    return declared !== undefined && (declared.risk !== 'green' || declared.assess !== undefined);
  };
  const firstWrite = open.findIndex(mayWrite);
  const batch = firstWrite < 0 ? open : open.slice(0, Math.max(1, firstWrite));
  const outcomes = await Promise.allSettled(batch.map((call) => execute(call, execution)));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/** Gives each open call a result, without making it. */
export async function closeOpenCalls(lease: Lease): Promise<void> {
  for (const call of openCalls(lease.run)) {
    await lease.append({ type: 'result', callId: call.id, latencyMs: 0, ...interruptedResult(call) });
  }
}

/** With no result the call stays open, to be made when the run resumes. */
interface Made {
  result?: Result;
  invoked?: Invoked;
}

async function execute(call: CallState, execution: Execution): Promise<void> {
  const { lease, toolbox, log } = execution;
  const isKnown =
    toolbox.tools.has(call.tool) || lease.run.prepared?.aids?.some(({ name }) => name === call.tool);
  const span = startSpan(`execute_tool ${isKnown ? call.tool : 'unknown'}`, execution.span.spanContext(), {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': call.tool,
    'gen_ai.tool.call.id': call.id,
  });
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
  let isLate = false;
  try {
    made = await clearAndMake(call, { ...execution, span });
    isLate = made.result?.fault === 'unknown';
    const { result } = made;
    const latencyMs = elapsed();
    if (result) await lease.appendResult((run) => ({ type: 'result', ...recorded(result, run, latencyMs) }));
  } catch (error) {
    // The worker that has the run now will call this write unknown, and this one knows better.
    isLate ||=
      error instanceof LeaseLost &&
      openCalls(lease.run).some((open) => open.id === call.id && isInDoubt(open));
    throw error;
  } finally {
    endSpan(span, made.result ? made.result.fault : 'interrupted');
    if (isLate) recordLate(made.invoked).catch(logFailure(log, 'recording a late result'));
  }
}

const safe = (result: Result, { redact }: Toolbox, run: RunState): Result => ({
  ...result,
  text: kept(redact(result.text), run),
});

async function clearAndMake(call: CallState, execution: Execution): Promise<Made> {
  const cleared = await clear(call, execution);
  if (!cleared || 'text' in cleared) return { result: cleared };

  const { lease, guard, toolbox } = execution;
  const { tool, risk, retryable } = cleared;
  const pass = await guard({ name: toolBreaker(tool.name), run: lease.run, timeoutMs: tool.timeoutMs });
  if ('waitMs' in pass) {
    const text = `${tool.name} keeps failing (${pass.detail}), so it is left alone for ${formatDuration(pass.waitMs)} more.`;
    return { result: { risk, fault: 'unavailable', text } };
  }
  let health: Health | undefined;
  try {
    if (risk !== 'green' || !retryable)
      await lease.append({ type: 'intent', callId: call.id, risk, retryable });
    const made = await make(call, cleared, execution);
    // A call that the owner or a shutdown cut short says nothing about the tool.
    if (made.result && !execution.signal.aborted)
      health = healthAfter(lease.run, call, safe(made.result, toolbox, lease.run));
    return made;
  } finally {
    await pass.leave(health);
  }
}

async function make(
  call: CallState,
  { tool, args, risk, retryable }: Cleared,
  execution: Execution,
): Promise<Made> {
  const { signal } = execution;
  let progress: Result['progress'];
  const report = (figure: number): void => {
    progress = [progress?.[0] ?? figure, figure];
  };
  for (let retries = 0; ; retries++) {
    const invoked = await invoke(
      (own) => tool.run(args, contextOf(call, { ...execution, signal: own }, report), undefined as never),
      tool.timeoutMs,
      signal,
    );
    const result = resultOf(invoked, { timeoutMs: tool.timeoutMs, retryable });
    const waitMs = retryable && result?.fault === 'transient' ? RETRY_WAITS_MS[retries] : undefined;
    if (waitMs === undefined)
      return {
        invoked,
        result: result && { ...result, risk, progress, attempts: retries > 0 ? retries + 1 : undefined },
      };
    await pause(waitMs, signal);
  }
}
