/** Makes a call that has been cleared: through its tool's breaker, after its intent, and again if that is harmless. */
import { matcherOfAny } from '../config/patterns.ts';
import { Barred } from '../journal/lease-errors.ts';
import { pause } from '../system/timing.ts';
import { callerOf } from './caller.ts';
import { contextOf, type Execution } from './execution.ts';
import type { Health } from './guard.ts';
import { type Invoked, invoke, RETRY_WAITS_MS } from './invoke.ts';
import { enter, healthOf } from './passage.ts';
import type { Cleared } from './proposed.ts';
import { denial, labelsOfTool, type Result, resultOf } from './results.ts';

/** With no result the call stays open, to be made when the run resumes. */
export interface Made {
  result?: Result;
  invoked?: Invoked;
}

export async function make(cleared: Cleared, execution: Execution): Promise<Made> {
  const { lease } = execution;
  const { call, risk, retryable, approvalId } = cleared;
  const pass = await enter(cleared, execution);
  if ('text' in pass) return { result: pass };
  let health: Health | undefined;
  try {
    if (risk !== 'green' || !retryable)
      await lease.append({ type: 'intent', callId: call.id, risk, retryable, approvalId });
    const made = await attempt(cleared, execution);
    health = healthOf(made.result, cleared, execution);
    return made;
  } catch (error) {
    if (error instanceof Barred) return { result: denial(error.message, risk) };
    throw error;
  } finally {
    await pass.leave(health);
  }
}

async function attempt(cleared: Cleared, execution: Execution): Promise<Made> {
  const { call, agent, tool, args, risk, retryable } = cleared;
  const { signal } = execution;
  let progress: Result['progress'];
  const report = (figure: number): void => {
    progress = [progress?.[0] ?? figure, figure];
  };
  const run = ({ signal: own }: Pick<Execution, 'signal'>): unknown => {
    const within = { ...execution, signal: own };
    return tool.run(args, contextOf(call, within, report), callerOf(call, agent, within));
  };
  for (let retries = 0; ; retries++) {
    const invoked = await invoke(run, tool.timeoutMs, signal);
    const result = resultOf(invoked, { timeoutMs: tool.timeoutMs, retryable, risk });
    const waitMs = retryable && result?.fault === 'transient' ? RETRY_WAITS_MS[retries] : undefined;
    if (waitMs === undefined) {
      const attempts = retries > 0 ? retries + 1 : undefined;
      return { invoked, result: result && { ...labelled(result, cleared), risk, progress, attempts } };
    }
    await pause(waitMs, signal);
  }
}

/** A failure has its tool's labels too, since it may quote what the tool read, unless that was a file which is not there. */
function labelled(result: Result, { tool, agent }: Cleared): Result {
  const givesLinks =
    result.fault === undefined && (tool.givesLinks || matcherOfAny(agent.followLinks)(tool.name));
  const labels = result.labels ?? (result.fault === 'not_found' && tool.labelsFor ? [] : labelsOfTool(tool));
  return { ...result, labels, givesLinks: givesLinks || undefined, service: result.fault && tool.service };
}
