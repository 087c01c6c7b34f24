/** Asks a built-in tool what a call would do. That takes the tool's service, so it passes the same breaker as the call. */
import { pause } from '../system/timing.ts';
import { callerOf } from './caller.ts';
import { contextOf, type Execution } from './execution.ts';
import type { Health } from './guard.ts';
import { invoke, RETRY_WAITS_MS } from './invoke.ts';
import { enter, healthOf } from './passage.ts';
import type { Proposed } from './proposed.ts';
import { labelsOfTool, type Result, resultOf } from './results.ts';

/** A call that cannot be appraised is not made, and the owner is not asked about it. Undefined means that the run was aborted. */
export async function appraised(
  proposed: Proposed,
  execution: Execution,
): Promise<Proposed | Result | undefined> {
  const { call, agent, tool, args } = proposed;
  const { appraise, risk, timeoutMs, service } = tool;
  if (!appraise) return proposed;
  const pass = await enter({ ...proposed, risk }, execution);
  if ('text' in pass) return pass;
  let health: Health | undefined;
  const ask = ({ signal }: Pick<Execution, 'signal'>): ReturnType<typeof appraise> => {
    const within = { ...execution, signal };
    return appraise(args, contextOf(call, within), callerOf(call, agent, within));
  };
  try {
    // It only reads, so it is tried again as a read is. Otherwise a passing fault would spend an approval.
    for (let retries = 0; ; retries++) {
      const invoked = await invoke(ask, timeoutMs, execution.signal);
      if (invoked.ending === 'returned') return { ...proposed, appraisal: invoked.value };
      const result = resultOf(invoked, { retryable: true, timeoutMs, risk });
      const waitMs = result?.fault === 'transient' ? RETRY_WAITS_MS[retries] : undefined;
      if (waitMs === undefined) {
        health = healthOf(result, proposed, execution);
        return result && { ...result, risk, service, labels: labelsOfTool(tool) };
      }
      await pause(waitMs, execution.signal);
    }
  } finally {
    await pass.leave(health);
  }
}
