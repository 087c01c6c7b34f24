/** The most that a model call can cost. The money gate reserves this much before the call is made. */
import type { RunState } from '../journal/fold.ts';
import { textsOfTurn } from './cost.ts';
import type { Model, ModelRequest, Turn } from './model.ts';

/** What a provider adds of its own: its instructions for using tools, and the marks round each turn and call. */
const ADDED_TOKENS = { request: 600, text: 16 };

/** A reply may be given less room than its model's `maxOutput`, so that the run can afford it, but not less than this. */
const LEAST_OUTPUT = 4096;

export interface Quote {
  usd: number;
  maxOutput: number;
}

/** No tokenizer makes more than one token of a byte. */
const mostTokens = (texts: string[]): number =>
  texts.reduce((sum, text) => sum + Buffer.byteLength(text) + ADDED_TOKENS.text, 0);

const allTextsOf = (turn: Turn): string[] =>
  turn.role === 'step' && turn.attachment
    ? [...textsOfTurn(turn), JSON.stringify(turn.attachment)]
    : textsOfTurn(turn);

/** Bytes overstate tokens about fourfold, so where the provider has counted the previous request, only the rest is bounded. */
function mostInput({ system, tools, turns }: ModelRequest, name: string, run: RunState): number {
  const lastStep = turns.findLastIndex(({ role }) => role === 'step');
  const previous = lastStep < 0 ? undefined : run.steps.at(-1)?.reply;
  if (previous?.model !== name || previous.usage.estimated)
    return ADDED_TOKENS.request + mostTokens([system, JSON.stringify(tools), ...turns.flatMap(allTextsOf)]);
  return (
    previous.usage.input + previous.usage.output + mostTokens(turns.slice(lastStep).flatMap(textsOfTurn))
  );
}

export function quote(
  request: ModelRequest,
  name: string,
  { price, maxOutput }: Model,
  run: RunState,
): Quote {
  const inputUsd =
    (mostInput(request, name, run) * Math.max(price.input, price.cacheRead, price.cacheWrite)) / 1e6;
  const leftUsd = (run.prepared?.limits.usd ?? 0) - run.costUsd - inputUsd;
  const affordable = price.output > 0 ? Math.floor((leftUsd * 1e6) / price.output) - 1 : maxOutput;
  const room = Math.min(maxOutput, Math.max(LEAST_OUTPUT, affordable));
  return { usd: inputUsd + (room * price.output) / 1e6, maxOutput: room };
}
