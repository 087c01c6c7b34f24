/** The scripted model that takes the place of each of the owner's, and keeps its own books. */
import { type Failure, type Model, type ModelRequest, turnsSent } from '../../src/models/model.ts';
import { type Script, scriptedModel } from '../../src/models/scripted.ts';
import { tokensOf, tokensOfTool, tokensOfTurns } from '../../src/models/tokens.ts';
import { sum } from '../../src/system/numbers.ts';

/** A request as a model received it. */
export interface Received {
  model: string;
  request: ModelRequest;
  tokens: number;
  /** What the provider would charge, with no cache. */
  usd: number;
  failed: boolean;
}

/** What the model does for one task. */
export interface Part {
  script: Script;
  /** Gives the failure with which this model answers now, if any. */
  fail?(this: void, model: string): Failure | undefined;
  /** Each reply is as long as it takes to cost this much, or as it is given room for. */
  replyUsd?: number;
}

const FREE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

const REPLY_TOKENS = 20;

export const OUTAGE: Failure = { ok: false, fault: 'transient', detail: 'a drill', retryAfterMs: 0 };

export const textOf = (request: ModelRequest): string =>
  [
    request.system,
    ...turnsSent(request).flatMap((turn) => [
      turn.text,
      ...(turn.role === 'step' ? turn.calls.map(({ result }) => result) : []),
    ]),
  ].join('\n');

const sizeOf = (request: ModelRequest): number =>
  tokensOf(request.system) + sum(request.tools.map(tokensOfTool)) + tokensOfTurns(turnsSent(request));

/** Free and with no window, so that neither gets in the way of a drill about something else. */
export const unbounded = (model: Model): Model => ({ ...model, price: FREE, window: undefined });

/** It has the figures of `like`, and none of its workings. */
export function standIn(
  name: string,
  like: Model,
  find: (task: string) => { part: Part; received: Received[] } | undefined,
): Model {
  const { provider, id, price, maxOutput, window, thinkingTokens, timeoutMs } = like;
  return {
    provider,
    id,
    price,
    maxOutput,
    window,
    thinkingTokens,
    timeoutMs,
    async complete(request, signal) {
      const found = request.purpose ? undefined : find(request.turns[0]?.text ?? '');
      if (!found) return { ok: false, fault: 'rejected', detail: 'no drill has a script for this' };
      const { script, fail, replyUsd = 0 } = found.part;
      const failure = fail?.(name);
      const input = sizeOf(request);
      const wanted = replyUsd > 0 ? Math.ceil((replyUsd * 1e6) / price.output) : REPLY_TOKENS;
      const output = Math.min(wanted, request.maxOutput ?? maxOutput);
      const usd = failure ? 0 : (input * price.input + output * price.output) / 1e6;
      found.received.push({ model: name, request, tokens: input, usd, failed: failure !== undefined });
      if (failure) return failure;
      const reply = await scriptedModel(script).complete(request, signal);
      return { ...reply, usage: { input, output, cacheRead: 0, cacheWrite: 0 } };
    },
  };
}
