/** The most that a model call can cost. The money gate reserves this much before the call is made. */
import type { RunState } from '../journal/run-state.ts';
import { sum } from '../system/numbers.ts';
import { type Model, type ModelRequest, type Turn, turnsSent } from './model.ts';
import { CHARS_PER_TOKEN } from './tokens.ts';

/** What a provider adds of its own: its instructions for using tools, and the marks round each turn and call. */
const ADDED_TOKENS = { request: 600, text: 16 };

/** A reply's room is not lowered below this for want of money; or under a budget too small for that, below the second. */
const LEAST_OUTPUT = { usual: 4096, ever: 256 };

interface Quoted {
  name: string;
  model: Model;
  run: RunState;
  dailyUsd: number;
}

export interface Quote {
  usd: number;
  maxOutput: number;
}

/** No tokenizer makes more than one token of a byte. */
const mostTokens = (texts: string[]): number =>
  sum(texts.map((text) => Buffer.byteLength(text) + ADDED_TOKENS.text));

const textsOfTurn = (turn: Turn): string[] => [
  turn.text,
  ...(turn.role === 'step' ? turn.calls : []).flatMap(({ tool, args, result }) => [
    tool,
    JSON.stringify(args),
    result,
  ]),
];

const allTextsOf = (turn: Turn): string[] =>
  turn.role === 'step' && turn.attachment
    ? [...textsOfTurn(turn), JSON.stringify(turn.attachment)]
    : textsOfTurn(turn);

const mostInputAfresh = (request: ModelRequest): number =>
  ADDED_TOKENS.request +
  mostTokens([request.system, JSON.stringify(request.tools), ...turnsSent(request).flatMap(allTextsOf)]);

/** Bytes overstate tokens about fourfold, so where the provider has counted the previous request, only the rest is bounded. */
function mostInput(request: ModelRequest, name: string, run: RunState): number {
  const { tools, turns } = request;
  const lastStep = turns.findLastIndex(({ role }) => role === 'step');
  const previous = lastStep < 0 ? undefined : run.steps.at(-1)?.reply;
  if (previous?.model !== name || previous.usage.estimated) return mostInputAfresh(request);

  const extended =
    previous.usage.input + previous.usage.output + mostTokens(turns.slice(lastStep).flatMap(textsOfTurn));
  if (run.reshapedAt < run.steps.length) return extended;
  // Tools were found, or the first turn has a new digest.
  return Math.min(
    mostInputAfresh(request),
    extended + mostTokens([JSON.stringify(tools), turns[0]?.text ?? '']),
  );
}

const dearestInput = ({ price }: Model): number => Math.max(price.input, price.cacheRead, price.cacheWrite);

/** How many estimated tokens of input can be reserved for with that much. */
export const tokensWithin = (usd: number, model: Model): number =>
  dearestInput(model) > 0 ? (usd * 1e6) / dearestInput(model) / CHARS_PER_TOKEN : Number.POSITIVE_INFINITY;

/** The most that a request can cost as it stands, with no run to go by. */
export const mostUsd = (request: ModelRequest, model: Model): number =>
  (mostInputAfresh(request) * dearestInput(model) +
    (request.maxOutput ?? model.maxOutput) * model.price.output) /
  1e6;

/** `dailyUsd` is the smallest daily budget that the run is under. One reply is given room for no more than half of that. */
export function quote(request: ModelRequest, { name, model, run, dailyUsd }: Quoted): Quote {
  const { price, thinkingTokens = 0 } = model;
  const { maxOutput = model.maxOutput } = request;
  const inputUsd = (mostInput(request, name, run) * dearestInput(model)) / 1e6;
  const runUsd = run.prepared?.limits.usd ?? 0;
  const tokensFor = (usd: number): number =>
    price.output > 0 ? Math.floor((usd * 1e6) / price.output) - 1 : maxOutput;

  const least = Math.max(
    LEAST_OUTPUT.ever,
    Math.min(LEAST_OUTPUT.usual, tokensFor(Math.min(runUsd, dailyUsd) / 2)),
  );
  const affordable = tokensFor(Math.min(runUsd - run.costUsd - inputUsd, dailyUsd / 2));
  const room = Math.min(maxOutput, Math.max(thinkingTokens + least, affordable));
  return { usd: inputUsd + (room * price.output) / 1e6, maxOutput: room };
}
