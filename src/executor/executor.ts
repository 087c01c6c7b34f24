/** The one path from a model's call to a tool: find, check, ask the policy, record the intent, run, record the result. */
import { z } from 'zod';
import type { Agent } from '../config/agent.ts';
import { notSet, type Secrets } from '../config/secrets.ts';
import { unknown } from '../config/suggest.ts';
import { REACHES, RISKS } from '../config/words.ts';
import { type Findings, grade, whyDenied, whyLacking } from '../governance/policy.ts';
import { allCalls, type CallState, openCalls, type RunState } from '../journal/fold.ts';
import type { Lease } from '../journal/lease.ts';
import type { Redact } from '../security/redact.ts';
import { stopwatch } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { endSpan, type Span, startSpan } from '../telemetry/spans.ts';
import type { ToolContext } from '../tools/declaration.ts';
import type { Registry, Tool } from '../tools/tool.ts';
import { readArguments } from './arguments.ts';
import { invoke } from './invoke.ts';
import { bounded, interruptedResult, isInDoubt, type Result, resultOf } from './results.ts';

export interface Toolbox {
  tools: Registry;
  secrets: Secrets;
  redact: Redact;
  /** The agent as its file stands now, or why it cannot run. */
  findAgent(name: string): Agent | string;
}

export interface Execution {
  lease: Lease;
  signal: AbortSignal;
  span: Span;
}

const assessment = z.object({ risk: z.enum(RISKS).optional(), reach: z.enum(REACHES).optional() }).nullish();

/** Makes the next open calls: a stretch of reads side by side, or else one write, so that writes keep their order. */
export async function executeNext(toolbox: Toolbox, execution: Execution): Promise<void> {
  // The calls after a write may depend on it. When its outcome is unknown, the model decides about them afresh.
  if (execution.lease.run.steps.at(-1)?.calls.some(isInDoubt)) return closeOpenCalls(execution.lease);

  const open = openCalls(execution.lease.run);
  const mayWrite = ({ tool }: CallState): boolean => {
    const declared = toolbox.tools.get(tool);
    return declared !== undefined && (declared.risk !== 'green' || declared.assess !== undefined);
  };
  const firstWrite = open.findIndex(mayWrite);
  const batch = firstWrite < 0 ? open : open.slice(0, Math.max(1, firstWrite));
  const outcomes = await Promise.allSettled(batch.map((call) => execute(call, toolbox, execution)));
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

/** Gives each open call a result, without making it. */
export async function closeOpenCalls(lease: Lease): Promise<void> {
  for (const call of openCalls(lease.run)) {
    await lease.append({ type: 'result', callId: call.id, latencyMs: 0, ...interruptedResult(call) });
  }
}

async function execute(call: CallState, toolbox: Toolbox, execution: Execution): Promise<void> {
  const span = startSpan(
    `execute_tool ${toolbox.tools.has(call.tool) ? call.tool : 'unknown'}`,
    execution.span.spanContext(),
    {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': call.tool,
      'gen_ai.tool.call.id': call.id,
    },
  );
  const elapsed = stopwatch();
  let result: Result | undefined;
  try {
    result = await attempt(call, toolbox, { ...execution, span });
    if (!result) return;
    const text = bounded(toolbox.redact(result.text));
    await execution.lease.append({ type: 'result', callId: call.id, ...result, text, latencyMs: elapsed() });
  } finally {
    endSpan(span, result ? result.fault : 'interrupted');
  }
}

async function attempt(
  call: CallState,
  toolbox: Toolbox,
  { lease, signal, span }: Execution,
): Promise<Result | undefined> {
  const { admitted, prepared, runId } = lease.run;
  const tool = toolbox.tools.get(call.tool);
  if (!tool)
    return {
      fault: 'no_such_tool',
      text: unknown('tool', call.tool, prepared?.tools.map(({ name }) => name) ?? []),
    };

  const agent = toolbox.findAgent(admitted.agent);
  const lacking = typeof agent === 'string' ? agent : whyLacking(agent, tool, admitted.route);
  if (lacking) return { risk: tool.risk, fault: 'denied', text: `Denied: ${lacking}.` };

  const invalid = (why: string): Result => ({
    risk: tool.risk,
    fault: 'invalid',
    text: `Invalid arguments: ${why}`,
  });
  const given = call.unparsed === undefined ? call.args : readArguments(call.unparsed);
  if (typeof given === 'string') return invalid(given);
  const checking = await invoke(() => tool.input.check(given), tool.timeoutMs, signal);
  if (checking.ending === 'aborted') return undefined;
  if (checking.ending === 'threw') return invalid(`checking them threw: ${messageOf(checking.error)}`);
  if (checking.ending !== 'returned') return invalid('checking them timed out');
  if (!checking.value.ok) return invalid(checking.value.why);
  const { args } = checking.value;

  const context = (own: AbortSignal): ToolContext => ({
    signal: own,
    agent: admitted.agent,
    runId,
    callId: `${runId}-${call.id}`,
    secret: (name) => revealSecret(toolbox.secrets, name),
    progress: (figure) => void span.addEvent('progress', { 'arnes.progress': figure }),
  });
  const assessed = await assess(tool, (own) => tool.assess?.(args, context(own)), signal);
  if (signal.aborted) return undefined;
  const graded = grade(tool, { assessment: assessed, afterUnknown: hasUnknownOutcome(lease.run, tool) });
  const { risk } = graded;
  const denial = whyDenied(graded, admitted.route);
  if (denial) return { risk, fault: 'denied', text: `Denied: ${denial}.` };

  // A tool that was retryable by default, as a read, is not so once its arguments have made it a write.
  const retryable = tool.retryable && (risk === 'green' || tool.risk !== 'green');
  if (risk !== 'green' || !retryable)
    await lease.append({ type: 'intent', callId: call.id, risk, retryable });
  const invoked = await invoke((own) => tool.run(args, context(own)), tool.timeoutMs, signal);
  const result = resultOf(invoked, { timeoutMs: tool.timeoutMs, retryable });
  return result && { ...result, risk };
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

function revealSecret(secrets: Secrets, name: string): string {
  const value = secrets.get(name);
  if (value === undefined) throw new Error(notSet(name));
  secrets.values.add(value);
  return value;
}
