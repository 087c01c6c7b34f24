/** A red call and the owner: it is denied, waits for approval, or has one that still holds. */
import { randomBytes } from 'node:crypto';
import { DAY, formatDuration, HOUR } from '../config/duration.ts';
import { bindingOf, whatChanged } from '../governance/binding.ts';
import { whyNotAsked } from '../governance/policy.ts';
import type { Cause, Draft } from '../journal/events.ts';
import { allCalls, type CallState } from '../journal/fold.ts';
import { sourcesOf } from '../journal/labels.ts';
import { callKey } from '../validators/fingerprint.ts';
import type { Proposed } from './assess.ts';
import type { Execution } from './execution.ts';
import { denial, type Result } from './results.ts';

const DECLINED = 'The owner said no to this call, so it was not made. Do not ask for it again.';

/** For a call that was asked about, and not approved. */
export function refusalByOwner({ asked, decided }: CallState): Result | undefined {
  if (!asked || !decided || decided.decision === 'approved') return undefined;
  if (decided.decision === 'denied') return { risk: 'red', fault: 'declined', text: DECLINED, labels: [] };
  const text = `The owner did not answer within ${formatDuration(asked.timeoutMs)}, so this call was cancelled.`;
  return { risk: 'red', fault: 'expired', text, labels: [] };
}

export async function consentTo(
  { call, tool, agent }: Proposed,
  cause: Cause,
  { toolbox, lease }: Execution,
): Promise<{ approvalId: string } | { ask: Draft<'asked'> } | Result> {
  const { run } = lease;
  const unaskable = whyNotAsked(tool, cause, run.admitted);
  if (unaskable) return denial(unaskable, 'red');

  const binding = await bindingOf(tool, call.args, { home: toolbox.home, agent });
  if (call.asked && call.decided?.decision === 'approved') {
    const changed = whatChanged(call.asked, binding);
    return changed
      ? denial(`${changed} has changed since the owner was asked, so the approval no longer holds`, 'red')
      : { approvalId: call.asked.approvalId };
  }
  const wasDeclined = allCalls(run).some(
    (other) => other.result?.fault === 'declined' && callKey(other) === callKey(call),
  );
  if (wasDeclined) return { risk: 'red', fault: 'declined', text: DECLINED, labels: [] };

  const timeoutMs = toolbox.approvalTimeoutMs ?? (run.admitted.route === 'queued' ? DAY : HOUR);
  const approvalId = randomBytes(6).toString('hex');
  return {
    ask: { type: 'asked', approvalId, callId: call.id, timeoutMs, cause, read: sourcesOf(run), ...binding },
  };
}
