/** What an ended run leaves in its thread. */

import type { EarlierTurn } from '../journal/events.ts';
import { labelsOf } from '../journal/labels.ts';
import { isWriteMade, type RunState } from '../journal/run-state.ts';
import type { ThreadEntry } from '../journal/threads.ts';
import { aidName, budgetsOf, toolsShown } from '../journal/view.ts';
import { CHARS_PER_TOKEN } from '../models/tokens.ts';
import { heritageOf } from '../security/hand-on.ts';
import { oneLine, textsWithin } from '../system/text.ts';
import { abridge } from './cut.ts';
import { DATA_ID } from './paging.ts';
import { briefOf, openingOf, withDetail } from './thread.ts';
import { dateLine, exchangeOf } from './turns.ts';

/** Writes come first, and then the latest reads. */
const MOST_CALLS = 12;

/** Stored text is escaped, so more is kept than the budget could show. */
const KEPT_BUDGETS = 1.5;

export function threadEntryOf(run: RunState, answer: string): ThreadEntry {
  const { admitted, prepared } = run;
  const tokens = budgetsOf(run).thread;
  // A task that the harness worded must not pass for the owner's words in a later turn.
  const said = admitted.heritage ? `[arnes] ${admitted.task}` : admitted.task;
  const task = prepared ? `${said}\n\n${dateLine(prepared)}` : said;
  const turn = withDetail({ task, calls: [...dataOf(run, tokens), ...callsOf(run, tokens)], answer }, tokens);
  const brief = briefOf(turn, tokens);
  return {
    brief,
    calls: brief.calls.length > 0 ? turn.calls : [],
    opening: openingOf(turn),
    shown: toolsShown(run).map(({ name }) => name),
    heritage: heritageOf(wordsOf(turn), run),
    keepBytes: tokens * CHARS_PER_TOKEN * KEPT_BUDGETS,
  };
}

/** A private result is kept with its label, so it need not be kept again as a quotation of itself. */
const wordsOf = ({ answer, calls }: EarlierTurn): string =>
  calls
    .flatMap((call) => [
      call.reason,
      ...textsWithin(call.args),
      labelsOf(call).includes('private') ? '' : call.result,
    ])
    .concat(answer)
    .join('\n');

/** A turn's task is the owner's own words, so the data that came with it is kept as if it had been read. */
function dataOf(run: RunState, tokens: number): EarlierTurn['calls'] {
  const { data } = run.admitted;
  if (!data) return [];
  const tool = aidName(run, 'read_more') ?? 'read_more';
  const result = abridge(data, tokens);
  return [
    {
      reason: 'Reading what came with the message.',
      tool,
      args: { id: DATA_ID },
      ok: true,
      result,
      labels: ['untrusted'],
    },
  ];
}

function callsOf(run: RunState, tokens: number): EarlierTurn['calls'] {
  // A search for tools is of no more use, and a page's id would mean another result in another run.
  const passing = [aidName(run, 'find_tools'), aidName(run, 'read_more')];
  const made = run.steps
    .flatMap(({ reply, calls }) =>
      calls.map((call, index) => ({ call, said: index === 0 ? reply.text : '' })),
    )
    .filter(({ call }) => !passing.includes(call.tool));
  const kept = new Set(
    made.toSorted((a, b) => Number(isWriteMade(a.call)) - Number(isWriteMade(b.call))).slice(-MOST_CALLS),
  );
  return made
    .filter((one) => kept.has(one))
    .map(({ call, said }) => {
      const { tool, args, ok, result } = exchangeOf(call, (text) => abridge(text, tokens), { marks: false });
      return {
        reason: oneLine(said, 120),
        tool,
        args,
        ok,
        result,
        labels: [...labelsOf(call.result)],
        indivisible: tool === aidName(run, 'use_skill') || undefined,
      };
    });
}
