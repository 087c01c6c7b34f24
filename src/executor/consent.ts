/** A red call and the owner: it is denied, waits for approval, or has one that still holds. */
import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { DAY, formatDuration, HOUR } from '../config/duration.ts';
import { bindingOf, whatChanged } from '../governance/binding.ts';
import { whyNotAsked } from '../governance/policy.ts';
import type { Cause, Draft, EventOf } from '../journal/events.ts';
import { sourcesOf } from '../journal/labels.ts';
import { allCalls, type CallState } from '../journal/run-state.ts';
import { isRecord, parseJson, rewriteTexts } from '../system/text.ts';
import { callKey } from '../validators/fingerprint.ts';
import { factsOf } from './caller.ts';
import type { Execution } from './execution.ts';
import type { Proposed } from './proposed.ts';
import { asText, denial, type Result } from './results.ts';

type Approved = Pick<Proposed, 'args'> & { approvalId: string };

const refusal = (fault: 'declined' | 'expired', text: string): Result => ({
  risk: 'red',
  fault,
  text,
  labels: [],
});

/** For a call that was asked about, and not approved. */
export function refusalByOwner({ asked, decided }: CallState): Result | undefined {
  if (!asked || !decided || decided.decision === 'approved') return undefined;
  return decided.decision === 'denied'
    ? refusal('declined', 'The owner said no to this call, so it was not made. Do not ask for it again.')
    : refusal(
        'expired',
        `The owner did not answer within ${formatDuration(asked.timeoutMs)}, so this call was cancelled.`,
      );
}

export async function consentTo(
  proposed: Proposed,
  cause: Cause,
  execution: Execution,
): Promise<Approved | { ask: Draft<'asked'> } | Result> {
  const { call, tool, agent } = proposed;
  const { toolbox, lease } = execution;
  const { run } = lease;
  const unaskable = whyNotAsked(tool, cause, run.admitted);
  const why = proposed.appraisal?.why;
  if (unaskable) return denial(why ? `${unaskable}. In this case, ${why}` : unaskable, 'red');
  if (call.asked && call.decided?.decision === 'approved')
    return stillApproved(proposed, call.asked, execution);

  const [unanswered] = allCalls(run).flatMap(
    (other) => (other.asked && callKey(other) === callKey(call) && refusalByOwner(other)) || [],
  );
  if (unanswered) return unanswered;

  const shown = shownArgs(proposed, toolbox);
  return {
    ask: {
      type: 'asked',
      approvalId: randomBytes(6).toString('hex'),
      callId: call.id,
      args: isDeepStrictEqual(shown, call.args) ? undefined : shown,
      facts: factsOf(proposed.appraisal ?? {}, toolbox),
      timeoutMs: toolbox.approvalTimeoutMs ?? (run.admitted.route === 'queued' ? DAY : HOUR),
      cause,
      read: sourcesOf(run),
      ...(await bindingOf(tool, shown, { home: toolbox.home, agent })),
    },
  };
}

/** What the tool will get, defaults included, or what the model wrote where JSON cannot say that. */
function shownArgs({ call, args }: Proposed, { redact }: Execution['toolbox']): Record<string, unknown> {
  const json = parseJson(asText(args));
  if (!isRecord(args) || !isRecord(json)) return call.args;
  const unsaid = Object.entries(call.args).filter(([name]) => !isDeepStrictEqual(json[name], args[name]));
  return rewriteTexts({ ...json, ...Object.fromEntries(unsaid) }, redact);
}

async function stillApproved(
  proposed: Proposed,
  asked: EventOf<'asked'>,
  { toolbox, clock }: Execution,
): Promise<Approved | Result> {
  const { call, tool, agent, args, appraisal = {} } = proposed;
  const holdsMs = Math.max(HOUR, asked.timeoutMs);
  if (clock() - (call.decided?.at ?? 0) > holdsMs)
    return refusal(
      'expired',
      `The call could not be made within ${formatDuration(holdsMs)} of its approval, so it was cancelled.`,
    );

  // A default may be new each time, like a date or an id. Plain data is then taken as it was approved.
  const [stored, shown] = [asked.args ?? call.args, shownArgs(proposed, toolbox)];
  const isPlain = isDeepStrictEqual(shown, args);
  const changed =
    whatChanged(asked, await bindingOf(tool, stored, { home: toolbox.home, agent })) ??
    (isDeepStrictEqual(asked.facts, factsOf(appraisal, toolbox)) ? undefined : 'what the call acts on') ??
    (!isPlain && !isDeepStrictEqual(shown, stored) && 'what its schema makes of the arguments');
  return changed
    ? denial(`${changed} has changed since the owner was asked, so the approval no longer holds`, 'red')
    : { approvalId: asked.approvalId, args: isPlain ? structuredClone(stored) : args };
}
