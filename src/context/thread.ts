/**
 * A thread's earlier turns, within a fixed budget. Words outlast results: the opening and the latest turns come first,
 * then older turns, and the results of calls fill what is left, latest first.
 */
import type { EarlierTurn, Thread } from '../journal/events.ts';
import type { Turn } from '../models/model.ts';
import { tokensOf, tokensOfJson, tokensOfTurns } from '../models/tokens.ts';
import { abridge, lastThatFit, pruneArgs, shareOut } from './cut.ts';
import { markedIfUntrusted, say, soundExchange } from './turns.ts';

/** These may use the whole budget. Older turns leave up to `DETAIL_SHARE` of it to results. */
const LATEST_TURNS = 3;
const DETAIL_SHARE = 0.5;

const OPENING = { task: 1000, answer: 100, share: 2 / 3 };

/** What is left of a call in brief. It still shows that the answer came from calls, which models imitate. */
const BRIEF_CALL = { args: 30, result: 15 };

/** A turn is not abridged to less than this. */
const LEAST_TURN_TOKENS = 120;

const CALL_AGAIN = '[arnes] Left out here. Call it again if it still applies.';
const GAP = '[arnes] Part of this conversation is left out here.';

function turnsOf({ task, calls, answer }: EarlierTurn, place = 0): Turn[] {
  const idOf = (index: number): string =>
    `t${place.toString(36).padStart(5, '0')}c${index.toString(36).padStart(2, '0')}`;
  return [
    { role: 'user', text: task.toWellFormed() },
    ...calls.map(
      (call, index): Turn => ({
        role: 'step',
        text: call.reason.toWellFormed(),
        calls: [soundExchange({ ...call, id: idOf(index), result: markedIfUntrusted(call.result, call) })],
      }),
    ),
    { role: 'step', text: answer.trim() === '' ? '(no answer)' : answer.toWellFormed(), calls: [] },
  ];
}

const sizeOf = (turn: EarlierTurn): number => tokensOfTurns(turnsOf(turn));

/** It ends with the model's turn, so the task can follow. */
export function threadTurns({ opening, turns }: Thread): Turn[] {
  const sent = opening ? turnsOf(opening, turns.length) : [];
  if (opening && turns.length > 0) say(sent, GAP);
  for (const turn of turns.flatMap(turnsOf)) {
    if (turn.role === 'user') say(sent, turn.text);
    else sent.push(turn);
  }
  return sent;
}

/** The turn, with no more than `tokens` for its calls' arguments and results, though never less than their brief form. */
export function withDetail(turn: EarlierTurn, tokens: number): EarlierTurn {
  const each = shareOut(
    turn.calls.flatMap(({ args, result }) => [tokensOfJson(args), tokensOf(result)]),
    tokens,
  );
  const calls = turn.calls.map((call) => ({
    ...call,
    args: pruneArgs(call.args, Math.max(each, BRIEF_CALL.args)),
    result:
      call.indivisible && tokensOf(call.result) > each
        ? CALL_AGAIN
        : abridge(call.result, Math.max(each, BRIEF_CALL.result)),
  }));
  return { ...turn, calls };
}

/** The turn in brief and within `tokens`. If it must, it loses its calls, and then the middle of its words. */
export function briefOf(turn: EarlierTurn, tokens = Number.POSITIVE_INFINITY): EarlierTurn {
  const brief = withDetail(turn, 0);
  if (sizeOf(brief) <= tokens) return brief;
  const { task, answer } = turn;
  const each = shareOut(
    [tokensOf(task), tokensOf(answer)],
    tokens - sizeOf({ task: '', calls: [], answer: '' }),
  );
  return { task: abridge(task, each), calls: [], answer: abridge(answer, each) };
}

/** The first message often says what the whole thread is for. */
export const openingOf = ({ task, answer }: EarlierTurn): EarlierTurn => ({
  task: abridge(task, OPENING.task),
  calls: [],
  answer: abridge(answer, OPENING.answer),
});

export function fitThread(thread: Thread, tokens: number): Thread {
  const [first, ...later] = thread.turns;
  if (thread.opening) {
    const opening = briefOf(thread.opening, tokens * OPENING.share);
    return {
      ...thread,
      opening,
      turns: fitTurns(thread.turns, tokens - sizeOf(opening) - tokensOf(`${GAP}\n\n`)),
    };
  }
  const turns = fitTurns(thread.turns, tokens);
  const keepsFirst = turns.length === thread.turns.length && turns[0]?.task === first?.task;
  if (keepsFirst || !first || later.length === 0) return { ...thread, turns };
  return fitThread({ ...thread, opening: openingOf(first), turns: later }, tokens);
}

/** It looks no further back than it keeps, so its work does not grow with the thread. */
function fitTurns(turns: EarlierTurn[], tokens: number): EarlierTurn[] {
  if (lastThatFit(turns, tokens, sizeOf).length === turns.length) return turns;

  let [left, wantedForDetail] = [tokens, 0];
  const kept: { whole: EarlierTurn; brief: EarlierTurn; size: number }[] = [];
  for (const [age, whole] of turns.toReversed().entries()) {
    const room = left - (age < LATEST_TURNS ? 0 : Math.min(wantedForDetail, tokens * DETAIL_SHARE));
    const brief = briefOf(whole);
    const size = sizeOf(brief);
    if (size <= room) {
      kept.push({ whole, brief, size });
      [left, wantedForDetail] = [left - size, wantedForDetail + sizeOf(whole) - size];
      continue;
    }
    // One long turn must not push out all that came before it.
    const share = sizeOf({ ...brief, calls: [] }) <= room ? room : room * (age === 0 ? 0.75 : 0.5);
    if (share < LEAST_TURN_TOKENS) break;
    const short = briefOf(brief, share);
    kept.push({ whole: short, brief: short, size: sizeOf(short) });
    left -= sizeOf(short);
  }

  return kept
    .map(({ whole, brief, size }) => {
      const detailed = left > BRIEF_CALL.result ? withDetail(whole, left) : brief;
      const more = detailed === brief ? 0 : sizeOf(detailed) - size;
      if (more > left) return brief;
      left -= more;
      return detailed;
    })
    .toReversed();
}
