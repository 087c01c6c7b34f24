/** Estimates of tokens, with no tokenizer. What a provider then reports corrects them (src/context/window.ts). */
import type { ToolSpec } from '../journal/events.ts';
import { sum } from '../system/numbers.ts';
import { remembered } from '../system/remembered.ts';
import type { StepTurn, Turn } from './model.ts';

export const CHARS_PER_TOKEN = 4;

/** The marks that an API puts round each. */
export const FRAME_TOKENS = { request: 40, tool: 12, turn: 10, call: 36 };

/** It counts bytes, since a character beyond ASCII takes more of a token. */
export const tokensOf = (text: string): number => Math.ceil(Buffer.byteLength(text) / CHARS_PER_TOKEN);

export const tokensOfJson = (value: unknown): number => tokensOf(JSON.stringify(value) ?? '');

export const tokensOfTool = remembered(
  ({ name, description, input }: ToolSpec): number =>
    FRAME_TOKENS.tool + tokensOfJson({ name, description, input }),
);

export const tokensOfTurn = (turn: Turn): number =>
  turn.role === 'user' ? FRAME_TOKENS.turn + tokensOf(turn.text) : tokensOfStep(turn);

const tokensOfStep = remembered((turn: StepTurn): number => {
  const written = tokensOf(turn.text) + sum(turn.calls.map(({ tool, args }) => tokensOfJson([tool, args])));
  const results = sum(turn.calls.map(({ result }) => FRAME_TOKENS.call + tokensOf(result)));
  // An attachment that is a list is the whole turn in the provider's own form. Any other goes beside the turn.
  const { data } = turn.attachment ?? {};
  const attached = tokensOfJson(data);
  return (
    FRAME_TOKENS.turn + results + (Array.isArray(data) ? Math.max(written, attached) : written + attached)
  );
});

export const tokensOfTurns = (turns: readonly Turn[]): number => sum(turns.map(tokensOfTurn));
