/** When an agent's errands end its run, with no model asked. */
import { stripVTControlCharacters } from 'node:util';
import type { Agent } from '../src/config/agent.ts';
import type { Verdict } from '../src/journal/events.ts';
import { type RunState, saysSleep, yieldOf } from '../src/journal/run-state.ts';
import { oneLine } from '../src/system/text.ts';

const done = (reason: Verdict['reason'], detail: string): Verdict => ({ outcome: 'done', reason, detail });

/** The errands have done all that there was to do. */
export function errandsSuffice(run: RunState): Verdict | undefined {
  if (yieldOf(run, 'command')) return done('ran', 'the command succeeded');
  const [watch, before] = [yieldOf(run, 'watch'), yieldOf(run, 'before')];
  if (watch && !watch.seen) return done('unchanged', 'what it watches has not changed');
  return before && saysSleep(before.text) ? done('not_woken', '`before` found nothing to do') : undefined;
}

/** Why the run cannot go on to its next errand, or to its model. */
export function errandsFail({ errands, admitted }: RunState, { name, job }: Agent): Verdict | undefined {
  // To answer a command's report in a chat must not run it again.
  if (job.command && admitted.thread !== undefined)
    return {
      outcome: 'cancelled',
      reason: 'denied',
      detail: `${name} is only a command, and has no model to talk to; \`arnes trigger ${name}\` runs it`,
    };
  const { id, result } = errands.find((call) => call.result?.fault) ?? {};
  if (!result) return undefined;
  return {
    outcome: 'failed',
    reason:
      result.fault === 'unknown' ? 'unknown_effect' : result.fault === 'denied' ? 'denied' : 'tool_failed',
    detail: `its \`${id}\` failed: ${gistOf(result.text)}`,
  };
}

/** How a program ended stands first, and its complaint last. */
function gistOf(text: string): string {
  const line = oneLine(stripVTControlCharacters(text), Number.POSITIVE_INFINITY);
  return line.length <= 600 ? line : `${oneLine(line, 200)} ${line.slice(-400).toWellFormed()}`;
}
