/** What the owner gets from a run: whatever there is, then what is missing and why. */
import type { Ending, Verdict } from '../src/journal/events.ts';
import {
  allCalls,
  awaitsVerifying,
  isWriteMade,
  type RunState,
  saidBy,
  succeeded,
} from '../src/journal/run-state.ts';
import { count, oneLine, parseJson, tally } from '../src/system/text.ts';
import { resultKey } from '../src/validators/fingerprint.ts';
import { gapsOf, lesserFailuresOf } from './gaps.ts';

const SUMMARISED_RESULTS = 10;

const UNCHECKED = 'what it said was not checked by `verify`';

export function endingOf(run: RunState, verdict: Verdict): Ending {
  const answer = saidBy(run);
  const lesser = lesserFailuresOf(run);
  const note = lesser.length > 0 && `Some calls failed along the way. ${lesser.join('; ')}`;
  const footnote = note && `[arnes] ${note}`;
  if (verdict.outcome === 'done') {
    // An answer in JSON is for a program, which a footnote would break; and a verified one must stay as it was checked.
    const isExact = run.prepared?.verifies || typeof parseJson(answer ?? '') === 'object';
    const output = paragraphs(answer, !isExact && footnote);
    return { ...verdict, detail: note ? `${verdict.detail}. ${note}` : verdict.detail, output };
  }

  const said = answer ?? (run.summary?.text.trim() || undefined);
  const isUnchecked =
    said !== undefined && run.prepared?.verifies && (answer === undefined || awaitsVerifying(run));
  const gaps = [...gapsOf(run).map((gap) => gap.detail), ...(isUnchecked ? [UNCHECKED] : [])];
  const detail = [...new Set([verdict.detail, ...gaps])].join('; ');
  const writes = answer === undefined ? allCalls(run).filter(isWriteMade) : [];
  const made = writes.length > 0 ? `. Writes made: ${tally(writes.map(({ tool }) => tool))}.` : '';
  const outcome = `[arnes] This run's outcome is ${verdict.outcome}: ${detail}${made}`;
  return {
    ...verdict,
    detail,
    output: paragraphs(said ?? summaryOf(run), footnote, outcome),
  };
}

const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

/** For a run that no model could sum up: the latest of its distinct results. */
function summaryOf(run: RunState): string | undefined {
  const worked = allCalls(run).filter(succeeded);
  const lines = [...new Map(worked.map((call) => [resultKey(call), call])).values()]
    .slice(-SUMMARISED_RESULTS)
    .map(
      ({ tool, args, result }) =>
        `- ${tool} ${oneLine(JSON.stringify(args), 100)} → ${oneLine(result?.text ?? '', 300)}`,
    );
  if (lines.length === 0) return undefined;
  return [
    `[arnes] There is no answer. The latest results of its ${count(run.steps.length, 'step')}:`,
    ...lines,
  ].join('\n');
}
