/** Whether a run's next request can go to a model as it is, or the run must be compacted first. */
import { type Draft, stamp } from '../journal/events.ts';
import { apply } from '../journal/fold.ts';
import type { RunState } from '../journal/run-state.ts';
import { budgetsOf, compactedStepsOf } from '../journal/view.ts';
import { tokensOfTurn } from '../models/tokens.ts';
import { count, grouped } from '../system/text.ts';
import { lastThatFit } from './cut.ts';
import { layoutOf } from './layout.ts';
import { type Built, buildRequest, stepTurns } from './request.ts';
import { corrected, leastReplyOf, limitIn, replyRoomIn, roomOf, type Seat, windowOf } from './window.ts';

export interface Sendable extends Built {
  window: number;
  room: number;
  /** The tokens that this model is expected to count. */
  expected: number;
}

export type Plan =
  | ({ to: 'send' } & Sendable)
  | { to: 'compact'; compaction: Draft<'compacted'> }
  /** No compaction would make it fit. */
  | { to: 'refuse'; detail: string };

/** The request as it stands, with the reply's room lowered to what the window leaves. */
export function measure(run: RunState, seat: Seat): Sendable {
  const { name, model } = seat;
  const window = windowOf(run, seat);
  const room = roomOf(run, seat, window);
  const built = buildRequest(run, room);
  const expected = corrected(built.tokens, run, name);
  const maxOutput = replyRoomIn(window, model, expected);
  return { ...built, request: { ...built.request, maxOutput }, window, room, expected };
}

export function plan(run: RunState, seat: Seat): Plan {
  const now = measure(run, seat);
  const { window } = now;
  const whyNot = whyTooLarge(now, run, seat);
  const detail = run.overflowed ? `"${seat.name}" refused the request as too long` : whyNot;
  if (detail === undefined) return { to: 'send', ...now };

  const scale = Math.max(1, now.expected / now.tokens);
  for (const compaction of compactionsOf(run, seat, { detail, window, scale })) {
    const after = apply(run, stamp(compaction, 0));
    const then = measure(after, seat);
    if (then.tokens < now.tokens && !whyTooLarge(then, after, seat)) return { to: 'compact', compaction };
  }
  // Nothing would help, so the margin that is kept for errors of the estimate is worth the risk.
  if (now.expected + leastReplyOf(seat.model) <= window) return { to: 'send', ...now };
  const least = count(corrected(layoutOf(run, 0).fixed, run, seat.name), 'token');
  const setting = run.windows.has(seat.name)
    ? "its server's context length"
    : `models.${seat.name}.window in arnes.yaml`;
  return {
    to: 'refuse',
    detail: `the instructions, tools and task take about ${least}, which leaves too little of its window of ${grouped(window)}; shorten them, or raise ${setting}`,
  };
}

function whyTooLarge(
  { window, expected, sections }: Sendable,
  run: RunState,
  seat: Seat,
): string | undefined {
  if (expected > limitIn(window, seat.model))
    return `about ${count(expected, 'token')} is near the end of the window of "${seat.name}", ${grouped(window)}`;
  const { steps = 0, digest = 0 } = sections;
  const budget = budgetsOf(run).steps ?? Number.POSITIVE_INFINITY;
  return steps + digest > budget ? `the steps are over their budget of ${count(budget, 'token')}` : undefined;
}

/** From the mildest on. The last step has results that the model has yet to see, so it is kept if it can be. */
function* compactionsOf(
  run: RunState,
  seat: Seat,
  { detail, window, scale }: { detail: string; window: number; scale: number },
): Generator<Draft<'compacted'>> {
  const draft = (kept: number, squeeze = 1): Draft<'compacted'> => ({
    type: 'compacted',
    step: Math.max(compactedStepsOf(run), run.steps.length - kept),
    detail,
    model: seat.name,
    scale: Number((scale * squeeze).toFixed(3)),
  });
  const layout = layoutOf(run, limitIn(window, seat.model) / scale);
  const recent = lastThatFit(stepTurns(run, layout), layout.recent, tokensOfTurn).length;
  if (recent > 1) yield draft(recent);
  yield draft(1);
  yield draft(0);
  yield draft(0, 2);
}
