/** What an ended run leaves to others: a turn of its thread; or else its output, and the runs that follow it. */
import { threadEntryOf } from '../src/context/thread-entry.ts';
import { type Ending, stamp } from '../src/journal/events.ts';
import { apply } from '../src/journal/fold.ts';
import type { Bequest } from '../src/journal/lease-args.ts';
import { MAX_OUTPUT_CHARS, type Output } from '../src/journal/outputs.ts';
import { isSilent, isUnverified, type RunState, saidBy, wasLeftAsleep } from '../src/journal/run-state.ts';
import { heritageOf, roughHeritageOf } from '../src/security/hand-on.ts';
import { shorten } from '../src/system/text.ts';
import type { RunScope } from './scope.ts';

export const turnOf = (run: RunState, { output }: Ending): Bequest =>
  run.admitted.thread === undefined ? {} : { entry: threadEntryOf(run, output) };

export async function bequestOf({ lease, clock, succession }: RunScope, ending: Ending): Promise<Bequest> {
  const { runId, admitted } = lease.run;
  if (admitted.parent || admitted.thread !== undefined) return turnOf(lease.run, ending);

  const at = clock();
  const run = apply(lease.run, stamp({ type: 'ended', ...ending }, at));
  if (wasLeftAsleep(run)) return {};
  const text = isSilent(run) ? '' : shorten(ending.output, MAX_OUTPUT_CHARS);
  const heirs = succession.heirsOf(admitted.agent);
  // Most outputs are never read, and are kept only for an agent that may come to list them.
  const heritage = heirs.length > 0 ? heritageOf(text, run) : roughHeritageOf(text, run);
  const output: Output = { text, at, runId, heritage };
  // Silence, a failure and a rejected answer leave the last output as it was.
  const isKept = text !== '' && saidBy(run) !== undefined && !isUnverified(run);
  return {
    output: isKept ? output : undefined,
    followers: await succession.followersAmong(heirs, run, output),
  };
}
