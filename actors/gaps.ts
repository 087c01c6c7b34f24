/** What went wrong with a run's calls, read from the journal, whatever the model claims. */

import { matcher } from '../src/config/patterns.ts';
import { toolBreaker } from '../src/executor/guard.ts';
import { RESEARCH } from '../src/governance/researcher.ts';
import type { Fault, Reason } from '../src/journal/events.ts';
import { allCalls, type CallState, type RunState, succeeded } from '../src/journal/run-state.ts';
import { flawText } from '../src/journal/trace-notes.ts';
import { count, oneLine, shortId } from '../src/system/text.ts';

/** These faults are answers or slips, and leave nothing missing. */
const HARMLESS: readonly (Fault | undefined)[] = [
  undefined,
  'not_found',
  'no_such_tool',
  'repeated',
  'declined',
];

/** These are the tool's own doing. `invalid` is the model's, and `closed` only repeats an earlier fault. */
const FAILURES: readonly (Fault | undefined)[] = ['failed', 'transient', 'timeout', 'unavailable'];

export interface Gap {
  reason: Reason;
  detail: string;
  cause?: string;
}

/** The last such call of each tool. */
const lastPerTool = (
  calls: CallState[],
  wanted: (fault: Fault | undefined, tool: string) => boolean,
): CallState[] => [
  ...new Map(
    calls.filter(({ result, tool }) => wanted(result?.fault, tool)).map((call) => [call.tool, call]),
  ).values(),
];

const quote = ({ tool, result }: CallState, verb = ''): string =>
  `${tool}${verb}: ${oneLine(result?.text ?? '', 300).replace(/\.$/, '')}`;

const answeredTools = (calls: CallState[]): Set<string> =>
  new Set(calls.filter(({ result }) => result && HARMLESS.includes(result.fault)).map(({ tool }) => tool));

/**
 * The MCP tools that the run went without. Nobody can tell whether it needed them, so they count as needed if it called
 * for one, or got nothing from any other tool.
 */
function missingOf(run: RunState): { needed: Gap[]; spared: string[] } {
  const { missing: atFirst = [], aids = [] } = run.prepared ?? {};
  const calls = allCalls(run).filter(({ tool }) => !aids.some(({ name }) => name === tool));
  const callsOf = (tools: string): CallState[] => calls.filter(({ tool }) => matcher(tools)(tool));
  // A server may come up while the run is under way.
  const missing = atFirst.filter(({ tools }) => !callsOf(tools).some(succeeded));
  const gaps = missing.map(({ tools, unlisted }): Gap => {
    const why = unlisted
      ? `the MCP server ${unlisted} could not start`
      : 'its MCP server offers no such tool';
    return {
      reason: 'tool_failed',
      detail: `${tools} was unavailable, as ${why} (see \`arnes check\`)`,
      cause: unlisted && `unlisted:${unlisted}`,
    };
  });
  const isNeeded = !calls.some(succeeded) || missing.some(({ tools }) => callsOf(tools).length > 0);
  return isNeeded ? { needed: gaps, spared: [] } : { needed: [], spared: gaps.map(({ detail }) => detail) };
}

/** What is missing from the run's work, worst first. */
export function gapsOf(run: RunState): Gap[] {
  const calls = allCalls(run);
  const answered = answeredTools(calls);
  const verified = run.verifications.at(-1);
  const withFault = (wanted: Fault) => lastPerTool(calls, (fault) => fault === wanted);
  const neverWorked = lastPerTool(
    calls,
    (fault, tool) =>
      !answered.has(tool) && (FAILURES.includes(fault) || fault === 'invalid' || fault === 'interrupted'),
  );
  return [
    ...withFault('unknown').map((call): Gap => ({ reason: 'unknown_effect', detail: quote(call) })),
    ...withFault('denied').map((call): Gap => ({ reason: 'denied', detail: quote(call) })),
    ...withFault('expired').map((call): Gap => ({ reason: 'approval_expired', detail: quote(call) })),
    ...neverWorked.map(
      (call): Gap => ({
        reason: 'tool_failed',
        detail: quote(call, ' failed'),
        cause: FAILURES.includes(call.result?.fault)
          ? (call.result?.service ?? toolBreaker(call.tool))
          : undefined,
      }),
    ),
    ...missingOf(run).needed,
    ...(verified?.flaw ? [{ reason: 'unverified' as const, detail: flawText(verified) }] : []),
  ];
}

/** The failures of tools that also worked in this run. They make a footnote, and leave the outcome alone. */
export function lesserFailuresOf(run: RunState): string[] {
  const calls = allCalls(run);
  const answered = answeredTools(calls);
  const failed = lastPerTool(calls, (fault, tool) => answered.has(tool) && FAILURES.includes(fault));
  const unfinished = [...run.researchers].flatMap(([runId, outcome]) =>
    outcome === 'done' ? [] : shortId(runId),
  );
  const researchers = `${unfinished.length} of ${count(run.researchers.size, 'researcher')} did not finish (${unfinished.join(', ')})`;
  return [
    ...failed.map((call) => quote(call)),
    ...missingOf(run).spared,
    ...(unfinished.length > 0 && answered.has(RESEARCH) ? [researchers] : []),
  ];
}
