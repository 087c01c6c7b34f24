/** The calls that a run's own history rules out. The tool stays listed, so that the request's prefix does not change. */
import type { Fault } from '../journal/events.ts';
import { allCalls, type CallState, isWriteMade, type RunState, succeeded } from '../journal/run-state.ts';
import { oneLine } from '../system/text.ts';
import { callKey, faultKey } from './fingerprint.ts';
import { IDENTICAL_IN_A_ROW, identicalWrites } from './loop.ts';
import { worthOfCalls } from './worth.ts';

export const hasWorked = (run: RunState, tool: string): boolean =>
  allCalls(run).some((call) => call.tool === tool && succeeded(call));

/** A tool gets one correction: the same fault twice in a row closes it, until some write succeeds. For a web tool that is one host. */
export function whyClosed(
  run: RunState,
  { tool, args }: CallState,
  dependencyOf: (args: CallState['args']) => string | undefined,
): string | undefined {
  if (!allCalls(run).some((call) => call.tool === tool && call.result?.fault)) return undefined;
  const dependency = dependencyOf(args);
  // A tool that has worked, and now finds fault with what it was given, is answering: a shell, say, or a test runner.
  const closing: (Fault | undefined)[] = hasWorked(run, tool)
    ? ['transient', 'timeout']
    : ['transient', 'timeout', 'failed', 'invalid'];
  let faults: string[] = [];
  let closedBy: CallState | undefined;
  for (const { calls } of run.steps) {
    const own = calls.filter((call) => call.tool === tool && dependencyOf(call.args) === dependency);
    const failed = own.filter(({ result }) => closing.includes(result?.fault));
    // Faults of one step are not a row: the model has not yet seen the first.
    closedBy ??= failed.find((call) => faults.includes(faultKey(call)));
    if (own.some(({ result }) => result) || calls.some(succeeded)) faults = failed.map(faultKey);
    if (calls.some(isWriteMade) || own.some(succeeded)) [faults, closedBy] = [[], undefined];
  }
  if (!closedBy) return undefined;
  const fault = oneLine(closedBy.result?.text ?? '', 200);
  return `${tool} is closed for this run, since it failed twice in the same way (${fault}). Do without it, or say what is missing.`;
}

/** A write that was part of a loop is not made again, until a different one has been. */
export function whyNotWrittenAgain(run: RunState, call: CallState): string | undefined {
  const calls = allCalls(run);
  const isSame = (other: CallState): boolean => callKey(other) === callKey(call);
  if (!calls.some((other) => isWriteMade(other) && isSame(other))) return undefined;

  const row = identicalWrites(run, worthOfCalls(run));
  const { step, calls: ids = [] } = run.corrections.findLast(({ verdict }) => verdict === 'loop') ?? {};
  const wasLooped = calls.some((other) => ids.includes(other.id) && isSame(other));
  const movedOn = run.steps.slice(step).some((later) => later.calls.some(isWriteMade));
  return (row.length >= IDENTICAL_IN_A_ROW && row.every(isSame)) || (wasLooped && !movedOn)
    ? 'This very write has been made more than once already, so it was not made again.'
    : undefined;
}
