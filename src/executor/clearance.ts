/** Whether a call may be made: its tool exists and is the agent's, its arguments fit, and the policy and the run allow it. */
import { z } from 'zod';
import { unknown } from '../config/suggest.ts';
import { REACHES, RISKS, type Risk } from '../config/words.ts';
import { type Findings, grade, whyDenied, whyLacking } from '../governance/policy.ts';
import { allCalls, type CallState, type RunState } from '../journal/fold.ts';
import { aidName, toolsShown } from '../journal/view.ts';
import { messageOf } from '../system/errors.ts';
import type { Checked } from '../tools/input.ts';
import type { Tool } from '../tools/tool.ts';
import { whyClosed, whyNotWrittenAgain } from '../validators/refusals.ts';
import { aidNamed } from './aids/aids.ts';
import { readArguments } from './arguments.ts';
import { contextOf, type Execution } from './execution.ts';
import { invoke } from './invoke.ts';
import type { Result } from './results.ts';

export interface Cleared {
  tool: Tool;
  args: unknown;
  risk: Risk;
  retryable: boolean;
}

const assessment = z.object({ risk: z.enum(RISKS).optional(), reach: z.enum(REACHES).optional() }).nullish();

/** A result refuses the call. Undefined means that the run was aborted meanwhile. */
export async function clear(call: CallState, execution: Execution): Promise<Cleared | Result | undefined> {
  const { toolbox, lease, signal } = execution;
  const { admitted } = lease.run;
  const agent = toolbox.findAgent(admitted.agent);
  const aid = typeof agent === 'string' ? undefined : aidNamed(call.tool, execution, agent);
  const tool = aid ?? toolbox.tools.get(call.tool);
  if (!tool) return { fault: 'no_such_tool', text: noSuchTool(call.tool, lease.run) };

  const lacking = typeof agent === 'string' ? agent : !aid && whyLacking(agent, tool, admitted.route);
  if (lacking) return { risk: tool.risk, fault: 'denied', text: `Denied: ${lacking}.` };
  const closed = whyClosed(lease.run, tool.name);
  if (closed) return { risk: tool.risk, fault: 'closed', text: closed };

  const checked = await checkArguments(call, tool, signal);
  if (signal.aborted) return undefined;
  if (!checked.ok) return { risk: tool.risk, fault: 'invalid', text: `Invalid arguments: ${checked.why}` };
  const { args } = checked;

  const assessed = await assess(
    tool,
    (own) => tool.assess?.(args, contextOf(call, { ...execution, signal: own })),
    signal,
  );
  if (signal.aborted) return undefined;
  const graded = grade(tool, { assessment: assessed, afterUnknown: hasUnknownOutcome(lease.run, tool) });
  const { risk } = graded;
  const denial = whyDenied(graded, admitted.route);
  if (denial) return { risk, fault: 'denied', text: `Denied: ${denial}.` };
  const repeated = risk === 'green' ? undefined : whyNotWrittenAgain(lease.run, call);
  if (repeated) return { risk, fault: 'repeated', text: repeated };

  // A tool that was retryable by default, as a read, is not so once its arguments have made it a write.
  return { tool, args, risk, retryable: tool.retryable && (risk === 'green' || tool.risk !== 'green') };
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

async function assess(
  tool: Tool,
  code: (own: AbortSignal) => unknown,
  signal: AbortSignal,
): Promise<Findings['assessment']> {
  if (!tool.assess) return {};
  const invoked = await invoke(code, tool.timeoutMs, signal);
  const parsed = invoked.ending === 'returned' ? assessment.safeParse(invoked.value) : undefined;
  return parsed?.success ? (parsed.data ?? {}) : 'failed';
}

const hasUnknownOutcome = (run: RunState, { name }: Tool): boolean =>
  allCalls(run).some(({ tool, result }) => tool === name && result?.fault === 'unknown');
