/** How much a model can be sent, and how much a request is, by all that the run has learnt from that model. */
import type { RunState } from '../journal/run-state.ts';
import type { Model } from '../models/model.ts';
import { sum } from '../system/numbers.ts';
import { layoutOf } from './layout.ts';

/** A model, with its name in the settings. */
export interface Seat {
  name: string;
  model: Model;
}

/** The rest is for the error of an estimate. */
const TRUSTED_SHARE = 0.9;

/** What a server's own template may add, which in a small request is more than that rest. */
const TEMPLATE_TOKENS = 500;

const REPLY = { share: 1 / 8, least: 256 };

/** With less than this beside its prefix and task, a run can do nothing. */
export const LEAST_FREE_TOKENS = 500;

/** A count outside these bounds comes from a server that makes its figures up. */
const BELIEVED = { least: 0.25, most: 5, added: 1000 };

/** In a small request the provider's own additions outweigh the text, so the ratio is drawn towards 1 by this many tokens. */
const PRIOR_TOKENS = 2000;

/** After an overflow that names no smaller window, the window is taken to be this share of what was refused. */
const SHRINK = 0.7;
const SMALLEST_WINDOW = 2048;

export const leastReplyOf = ({ thinkingTokens = 0, maxOutput }: Model): number =>
  Math.min(maxOutput, thinkingTokens + REPLY.least);

/** The tokens that a request may have in a window, leaving room for the reply. */
export function limitIn(window: number, model: Model): number {
  const reply = Math.min(model.maxOutput, Math.max(leastReplyOf(model), window * REPLY.share));
  return Math.floor((window - reply) * TRUSTED_SHARE);
}

/** The reply's room beside a request of that many tokens. Some servers refuse a request if the two exceed the window. */
export function replyRoomIn(window: number, model: Model, tokens: number): number {
  const left = Math.min(window / 2, window - tokens / TRUSTED_SHARE - TEMPLATE_TOKENS);
  return Math.min(model.maxOutput, Math.max(leastReplyOf(model), Math.floor(left)));
}

export const ownWindowOf = (model: Model): number => model.window?.tokens ?? Number.POSITIVE_INFINITY;

export const ownLimitOf = (model: Model): number => limitIn(ownWindowOf(model), model);

export function windowOf(run: RunState, { name, model }: Seat): number {
  const learnt = run.windows.get(name);
  if (learnt !== undefined) return learnt;
  // A guess that leaves the run no room at all is put to the server's test.
  const isDoubted = model.window?.assumed && layoutOf(run, 0).fixed + LEAST_FREE_TOKENS > ownLimitOf(model);
  return isDoubted ? Number.POSITIVE_INFINITY : ownWindowOf(model);
}

/** The limit, in estimated tokens. It changes only with a compaction or an overflow. */
export const roomOf = (run: RunState, seat: Seat, window = windowOf(run, seat)): number =>
  Math.floor(limitIn(window, seat.model) / (run.scales.get(seat.name) ?? 1));

/** An estimate, corrected by how this model counted the last request that it was sent. */
export function corrected(estimate: number, run: RunState, name: string): number {
  const last = run.steps.findLast(({ reply }) => reply.model === name && !reply.usage.estimated)?.reply;
  if (!last?.sections || run.warnings.includes('truncated_input')) return estimate;
  const [then, counted] = [sum(Object.values(last.sections)), last.usage.input];
  if (counted < then * BELIEVED.least || counted > then * BELIEVED.most + BELIEVED.added) return estimate;
  if (estimate < then) return Math.ceil(estimate * Math.max(1, counted / then));
  // What is new may be denser than what came before, so it is never taken for less than its estimate.
  const ratio = Math.max(1, (counted + PRIOR_TOKENS) / (then + PRIOR_TOKENS));
  return Math.ceil(counted + (estimate - then) * ratio);
}

/** The window that a model has shown by refusing a request. Undefined if that is no smaller than was thought. */
export function windowAfterOverflow(
  run: RunState,
  seat: Seat,
  { sent, reply, named }: { sent: number; reply: number; named?: number },
): number | undefined {
  const window = windowOf(run, seat);
  if (named !== undefined && named < window) return named;
  // The window is right, so it is the estimate that is low.
  if (named !== undefined && sent > window / 4) return Math.floor(window * SHRINK);
  // A server that shares its window among requests may refuse one that is short, and take it a moment later.
  if (sent < SMALLEST_WINDOW && !run.attempts.some(({ fault }) => fault === 'overflow')) return undefined;
  const asked = sent + Math.min(reply, 2 * SMALLEST_WINDOW);
  const least = (layoutOf(run, 0).fixed + 2 * LEAST_FREE_TOKENS) / TRUSTED_SHARE / (1 - REPLY.share);
  const guess = Math.ceil(Math.max(asked * SHRINK, least)) + (seat.model.thinkingTokens ?? 0);
  return guess < window ? guess : undefined;
}
