import { allCalls, type CallState, type RunState, succeeded } from '../journal/run-state.ts';
import { oneLine } from '../system/text.ts';
import { faultKey } from '../validators/fingerprint.ts';
import { hasWorked } from '../validators/refusals.ts';
import type { Health } from './guard.ts';
import type { Result } from './results.ts';

/** What a result says about the tool itself. Only a fault of the dependency counts against its breaker. */
export function healthAfter(run: RunState, call: CallState, result: Result): Health | undefined {
  const { fault, text } = result;
  if (fault === undefined || fault === 'not_found') return 'sound';
  if (fault === 'invalid' || fault === 'denied') return undefined;
  const detail = oneLine(text, 200);
  if (fault !== 'failed') return { kind: fault, detail, blame: 'likely' };

  // A failing test is not a broken test runner. A run that gets on with its work between failures is being answered.
  const calls = allCalls(run);
  const firstFailure = calls.findIndex(
    ({ tool, result: earlier }) => tool === call.tool && earlier?.fault === 'failed',
  );
  const workedSince = firstFailure >= 0 && calls.slice(firstFailure).some(succeeded);
  return workedSince || hasWorked(run, call.tool)
    ? undefined
    : { kind: faultKey({ args: call.args, result }), detail, blame: 'possible' };
}
