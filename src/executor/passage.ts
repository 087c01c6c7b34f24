/** A call's way through its tool's breaker. */
import { formatDuration } from '../config/duration.ts';
import type { Risk } from '../config/words.ts';
import { errandOf } from './errands.ts';
import type { Execution } from './execution.ts';
import { breakerOf, type Health, type Pass } from './guard.ts';
import type { Proposed } from './proposed.ts';
import { labelsOfTool, type Result } from './results.ts';
import { healthAfter } from './tool-health.ts';

/** A result means that the breaker is open. */
export async function enter(
  { call, agent, tool, risk }: Proposed & { risk: Risk },
  { guard, lease }: Execution,
): Promise<Pass | Result> {
  // An errand that fails is a run that fails, which the agent's own breaker counts.
  if (errandOf(call)) return { leave: async () => {} };
  const pass = await guard({
    name: breakerOf(tool, call.args, agent.name),
    run: lease.run,
    timeoutMs: tool.timeoutMs,
    // The owner has just said that this very call is to be made.
    insists: call.decided?.decision === 'approved',
  });
  if (!('waitMs' in pass)) return pass;
  const text = `${tool.name} keeps failing (${pass.detail}), so it is left alone for ${formatDuration(pass.waitMs)} more.`;
  return { risk, fault: 'unavailable', text, labels: labelsOfTool(tool), service: tool.service };
}

/** A call that the owner or a shutdown cut short says nothing about the tool. */
export const healthOf = (
  result: Result | undefined,
  { call }: Proposed,
  { signal, lease, toolbox }: Execution,
): Health | undefined =>
  result && !signal.aborted
    ? healthAfter(lease.run, call, { ...result, text: toolbox.redact(result.text) })
    : undefined;
