/** Whether a call may be made: its tool exists and is the agent's, its arguments fit, and the policy and the run allow it. */
import { unknown } from '../config/suggest.ts';
import { type Findings, grade, whyLacking } from '../governance/policy.ts';
import type { Draft } from '../journal/events.ts';
import type { CallState, RunState } from '../journal/run-state.ts';
import { aidName, toolsShown } from '../journal/view.ts';
import { whyUnpublishable } from '../security/public-text.ts';
import { messageOf } from '../system/errors.ts';
import { textsWithin } from '../system/text.ts';
import type { Checked } from '../tools/input.ts';
import type { Tool } from '../tools/tool.ts';
import { whyClosed, whyNotWrittenAgain } from '../validators/refusals.ts';
import { aidNamed } from './aids/aids.ts';
import { appraised } from './appraise.ts';
import { readArguments } from './arguments.ts';
import { findingsOf } from './assess.ts';
import { consentTo, refusalByOwner } from './consent.ts';
import { clearErrand, errandOf } from './errands.ts';
import type { Execution } from './execution.ts';
import { invoke } from './invoke.ts';
import type { Cleared, Proposed } from './proposed.ts';
import { denial, labelsOfTool, type Result } from './results.ts';

/** A result refuses the call. Undefined means that the run was aborted meanwhile. */
export async function clear(
  call: CallState,
  execution: Execution,
): Promise<Cleared | Result | { ask: Draft<'asked'> } | undefined> {
  const errand = errandOf(call);
  if (errand) return clearErrand(call, errand, execution);
  const checked = refusalByOwner(call) ?? (await propose(call, execution));
  const proposed = 'text' in checked ? checked : await appraised(checked, execution);
  if (!proposed || execution.signal.aborted) return undefined;
  if ('text' in proposed) return proposed;
  const findings = await findingsOf(proposed, execution);
  if (execution.signal.aborted) return undefined;

  const { tool } = proposed;
  const graded = grade(tool, findings);
  const { risk } = graded;
  if (risk === 'yellow' && execution.lease.run.admitted.parent)
    return denial(`these arguments make ${tool.name} write, and a researcher only reads`, risk);
  const unpublishable = isPublic(tool, findings) && whyNotPublic(proposed, execution);
  if (unpublishable) return denial(unpublishable, risk);
  const repeated = risk !== 'green' && whyNotWrittenAgain(execution.lease.run, call);
  if (repeated) return { risk, fault: 'repeated', text: repeated, labels: [] };
  const consent =
    graded.risk === 'red' ? await consentTo(proposed, graded.cause, execution) : { approvalId: undefined };
  if ('text' in consent || 'ask' in consent) return consent;

  // A tool that was retryable by default, as a read, is not so once its arguments have made it a write.
  const isRead =
    risk === 'green' || (graded.risk === 'red' && graded.cause.code === 'outside' && !tool.assess);
  return { ...proposed, ...consent, risk, retryable: tool.retryable && (isRead || tool.risk !== 'green') };
}

async function propose(call: CallState, execution: Execution): Promise<Proposed | Result> {
  const { toolbox, lease, signal } = execution;
  const { admitted } = lease.run;
  const agent = toolbox.findAgent(admitted.agent);
  const aid = typeof agent === 'string' ? undefined : aidNamed(call.tool, execution, agent);
  const tool = aid ?? toolbox.tools.get(call.tool);
  if (!tool) return { fault: 'no_such_tool', text: noSuchTool(call.tool, lease.run), labels: [] };

  const { risk } = tool;
  if (typeof agent === 'string') return denial(agent, risk);
  if (admitted.parent && !aid && !agent.tools.includes(tool.name))
    return denial(
      `a researcher has only tools that read what is public, and ${tool.name} is not among them`,
      risk,
    );
  const lacking =
    !aid && (whyLacking(agent, tool, admitted.route) ?? (await toolbox.whyRevoked(tool.name, agent.name)));
  if (lacking) return denial(lacking, risk);
  if (call.hadSecret) return denial('its arguments carry a secret, as every value in .env is', risk);
  const unavailable = tool.whyUnavailable?.();
  if (unavailable) return { risk, fault: 'unavailable', text: unavailable, labels: [] };
  const closed = whyClosed(lease.run, call, (args) => tool.dependency?.(args, agent.name));
  if (closed) return { risk, fault: 'closed', text: closed, labels: labelsOfTool(tool) };

  const checked = await checkArguments(call, tool, signal);
  return checked.ok
    ? { call, agent, tool, args: checked.args }
    : { risk, fault: 'invalid', text: `Invalid arguments: ${checked.why}`, labels: [] };
}

/** A call that could not be assessed may be public too. */
const isPublic = (tool: Tool, { assessment }: Findings): boolean =>
  tool.reach === 'public' || assessment === 'failed' || assessment.reach === 'public';

function whyNotPublic({ call, appraisal }: Proposed, { lease, toolbox }: Execution): string | undefined {
  const { text, already } = appraisal?.published ?? { text: textsWithin(call.args, true).join('\n') };
  const why = whyUnpublishable(text, lease.run, toolbox.secrets.values, already);
  return (
    why &&
    `this text would be public, and ${why}. Say it in your own words, or leave it out. A tool or a folder whose text may be quoted is marked \`publishable: true\``
  );
}

function noSuchTool(name: string, run: RunState): string {
  const finder = aidName(run, 'find_tools');
  const text = unknown(
    'tool',
    name,
    toolsShown(run).map((tool) => tool.name),
  );
  return finder ? `${text}\nThere are more than you are shown, and ${finder} searches them.` : text;
}

async function checkArguments(
  { args, unparsed }: CallState,
  tool: Tool,
  signal: AbortSignal,
): Promise<Checked> {
  const given = unparsed === undefined ? args : readArguments(unparsed);
  if (typeof given === 'string') return { ok: false, why: given };
  const checking = await invoke(() => tool.input.check(given), tool.timeoutMs, signal);
  if (checking.ending === 'returned') return checking.value;
  return {
    ok: false,
    why: `checking them ${checking.ending === 'threw' ? `threw: ${messageOf(checking.error)}` : 'timed out'}`,
  };
}
