/** Reads a Chat Completions reply, whole or in chunks, with room for each server's dialect. */
import { z } from 'zod';
import type { Usage } from '../journal/events.ts';
import { propertyOf } from '../system/errors.ts';
import { isRecord } from '../system/text.ts';
import { ErrorInBody, eventsOf, type OnEvent, tokenCount } from './wire.ts';

const optionalText = z.string().nullish();

const toolCall = z.object({
  index: z.number().nullish(),
  id: optionalText,
  function: z
    .object({
      name: optionalText,
      arguments: z.preprocess((args) => (isRecord(args) ? JSON.stringify(args) : args), optionalText),
    })
    .nullish(),
  extra_content: z.unknown().optional(),
});

const textParts = z
  .array(z.object({ text: optionalText }))
  .transform((parts) => parts.map(({ text }) => text ?? '').join(''));

const message = z.object({
  content: z.union([z.string(), textParts]).nullish(),
  refusal: optionalText,
  reasoning_content: optionalText,
  reasoning_details: z.array(z.record(z.string(), z.unknown())).nullish(),
  tool_calls: z.array(toolCall).nullish(),
});

const usage = z
  .object({
    prompt_tokens: tokenCount,
    completion_tokens: tokenCount,
    total_tokens: tokenCount,
    prompt_cache_hit_tokens: tokenCount,
    prompt_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
  })
  .transform(
    (used): Usage => ({
      input: used.prompt_tokens,
      // Gemini counts thinking, which is billed as output, in the total alone.
      output: Math.max(
        used.completion_tokens,
        used.prompt_tokens > 0 ? used.total_tokens - used.prompt_tokens : 0,
      ),
      cacheRead: used.prompt_cache_hit_tokens || (used.prompt_tokens_details?.cached_tokens ?? 0),
      cacheWrite: used.prompt_tokens_details?.cache_write_tokens ?? 0,
    }),
  )
  .nullish();

const whole = z.object({
  choices: z.tuple([z.object({ message, finish_reason: optionalText })], z.unknown()),
  usage,
});
const chunk = z.object({
  choices: z.array(z.object({ delta: message.loose().nullish(), finish_reason: optionalText })).nullish(),
  usage,
});

type Message = z.infer<typeof message>;
type ToolCall = z.infer<typeof toolCall>;

export interface ChatAnswer {
  message: Message;
  finish?: string;
  usage?: Usage;
}

export function parseChatReply(body: unknown): ChatAnswer {
  if (propertyOf(body, 'error')) throw new ErrorInBody(propertyOf(body, 'error'));
  const { choices, usage: used } = whole.parse(body);
  return {
    message: choices[0].message,
    finish: choices[0].finish_reason ?? undefined,
    usage: used ?? undefined,
  };
}

export async function assembleChatStream(
  stream: AsyncIterable<unknown>,
  onEvent: OnEvent,
): Promise<ChatAnswer> {
  const calls: ToolCall[] = [];
  const details: Record<string, unknown>[] = [];
  const answer: ChatAnswer = { message: { tool_calls: calls, reasoning_details: details } };
  for await (const event of eventsOf(stream, () => answer.finish !== undefined)) {
    const { choices, usage: used } = chunk.parse(event);
    const { delta, finish_reason: finish } = choices?.[0] ?? {};
    // A chunk with nothing in it is a keep-alive, and no sign that the reply is coming.
    if (finish || Object.entries(delta ?? {}).some(([field, value]) => value && field !== 'role'))
      onEvent(delta?.content ?? undefined);
    answer.usage = used ?? answer.usage;
    answer.finish = finish || answer.finish;
    for (const field of ['content', 'refusal', 'reasoning_content'] as const) {
      if (delta?.[field]) answer.message[field] = (answer.message[field] ?? '') + delta[field];
    }
    for (const piece of delta?.tool_calls ?? []) addCallPiece(calls, piece);
    for (const piece of delta?.reasoning_details ?? []) addDetailPiece(details, piece);
  }
  return answer;
}

/** Pieces of one call share an index. Gemini sends none, and some servers repeat it, so a new id or name starts a call. */
function addCallPiece(calls: ToolCall[], piece: ToolCall): void {
  const indexed = typeof piece.index === 'number';
  const call = indexed ? calls.findLast(({ index }) => index === piece.index) : calls.at(-1);
  const isAnother = piece.function?.name && (piece.id ? piece.id !== call?.id : !indexed);
  if (!call || (isAnother && call.function?.name)) {
    calls.push(piece);
    return;
  }
  call.extra_content ??= piece.extra_content;
  call.function = {
    name: call.function?.name || piece.function?.name,
    arguments: (call.function?.arguments ?? '') + (piece.function?.arguments ?? ''),
  };
}

/** OpenRouter streams a block of reasoning in pieces, and wants it back whole. */
function addDetailPiece(details: Record<string, unknown>[], piece: Record<string, unknown>): void {
  const last = details.at(-1);
  if (
    !last ||
    last.type !== piece.type ||
    last.index !== piece.index ||
    piece.type === 'reasoning.encrypted'
  ) {
    details.push(piece);
    return;
  }
  for (const [field, value] of Object.entries(piece)) {
    const before = last[field];
    const continues =
      (field === 'text' || field === 'summary') && typeof before === 'string' && typeof value === 'string';
    last[field] = continues ? before + value : (value ?? before);
  }
}
