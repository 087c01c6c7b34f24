/** Anthropic's Messages API. */
import Anthropic from '@anthropic-ai/sdk';
import type { ContentBlockParam, RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages';
import { z } from 'zod';
import { propertyOf } from '../system/errors.ts';
import { remembered } from '../system/remembered.ts';
import { type Failure, type ModelRequest, type Reply, type StepTurn, turnsSent } from './model.ts';
import { inPieces } from './pieces.ts';
import type { Profile } from './profile.ts';
import {
  CACHE_MARK,
  type Connect,
  cachesTurns,
  ErrorInBody,
  eventsOf,
  type OnEvent,
  ownAttachment,
  sdkClient,
  tokenCount,
  unfinished,
  unusable,
} from './wire.ts';

const blocks = z.array(
  z.looseObject({
    type: z.string(),
    text: z.string().optional(),
    name: z.string().optional(),
    /** A streamed call's arguments, as they arrived. The SDK's own assembler would repair broken ones. */
    partial_json: z.string().optional(),
  }),
);

const message = z.object({
  content: blocks,
  stop_reason: z.string().nullish(),
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      cache_read_input_tokens: tokenCount,
      cache_creation_input_tokens: tokenCount,
    })
    .nullish(),
});

type Message = { role: 'user' | 'assistant'; content: ContentBlockParam[] };

export const connect: Connect = (profile) => {
  const { messages } = sdkClient(
    profile,
    (options) => new Anthropic({ ...options, streamIdleTimeout: null, openTelemetry: false }),
  );
  return async (request, { signal, onEvent }) => {
    const body = messagesBody(request, profile);
    if (!onEvent) return toReply(await messages.create(...inPieces(body, 'messages', signal)), profile);
    const streamed = inPieces({ ...body, stream: true as const }, 'messages', signal);
    return toReply(await assemble(await messages.create(...streamed), onEvent), profile);
  };
};

export function messagesBody(request: ModelRequest, profile: Profile) {
  const { system, tools, noCalls, maxOutput } = request;
  const messages: Message[] = [];
  const say = (message: Message): void => {
    const last = messages.at(-1);
    if (last?.role === message.role)
      messages.splice(-1, 1, { ...last, content: [...last.content, ...message.content] });
    else if (message.content.length > 0) messages.push(message);
  };
  for (const turn of turnsSent(request)) {
    if (turn.role === 'user') say({ role: 'user', content: [{ type: 'text', text: turn.text }] });
    else for (const message of stepMessages(turn, profile)) say(message);
  }
  const caches = cachesTurns(request, profile);
  const specs = tools.map(({ name, description, input }) => ({
    name,
    description,
    input_schema: { ...input, type: 'object' as const },
  }));
  return {
    ...profile.extraBody,
    model: profile.model,
    max_tokens: maxOutput ?? profile.maxOutput,
    // Tools stand before the system prompt, so this one mark covers both.
    system: profile.cacheMarks ? [{ type: 'text' as const, text: system, ...CACHE_MARK }] : system,
    ...(tools.length > 0 && { tools: specs }),
    ...(tools.length > 0 && noCalls && !caches && { tool_choice: { type: 'none' as const } }),
    messages: caches ? markedForCache(messages) : messages,
  };
}

/** Marks where this request ends, and where the last one did: a step of many calls would put that out of the cache's sight. */
function markedForCache(messages: Message[]): Message[] {
  const ends = messages.filter(({ role }) => role === 'user').slice(-2);
  const marked = ({ role, content }: Message): Message => ({
    role,
    content: content.map((block, at) => (at === content.length - 1 ? { ...block, ...CACHE_MARK } : block)),
  });
  return messages.map((message) => (ends.includes(message) ? marked(message) : message));
}

const stepMessages = remembered((step: StepTurn, profile: Profile): Message[] => [
  { role: 'assistant', content: stepBlocks(step, profile) },
  {
    role: 'user',
    content: step.calls.map(({ id, ok, result }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: result,
      is_error: !ok,
    })),
  },
]);

function stepBlocks(step: StepTurn, profile: Profile): ContentBlockParam[] {
  const calls = step.calls.map(({ id, tool, args }) => ({
    type: 'tool_use' as const,
    id,
    name: tool,
    input: args,
  }));
  const textBlock = (text = ''): ContentBlockParam[] =>
    text.trim() === '' ? [] : [{ type: 'text', text: text.toWellFormed() }];
  // Thinking is signed together with all that stood before it, so after a change there it is left out whole.
  const own = step.moved ? undefined : ownAttachment(step, profile);
  if (own === undefined) return [...textBlock(step.text), ...calls];
  // Thinking goes back untouched and in its place among the other blocks.
  return blocks.parse(own).flatMap((block) => {
    if (block.type === 'tool_use') return calls.shift() ?? [];
    return block.type === 'text' ? textBlock(block.text) : (block as unknown as ContentBlockParam);
  });
}

async function assemble(stream: AsyncIterable<RawMessageStreamEvent>, onEvent: OnEvent): Promise<unknown> {
  const content = new Map<number, Record<string, unknown>>();
  const usage: Record<string, unknown> = {};
  const count = (counts: object | undefined): void => {
    for (const [name, value] of Object.entries(counts ?? {}))
      if (typeof value === 'number') usage[name] = value;
  };
  let stopReason: string | null = null;
  let whole = false;
  for await (const event of eventsOf(stream, () => whole)) {
    const delta = event.type === 'content_block_delta' ? event.delta : undefined;
    onEvent(delta?.type === 'text_delta' ? delta.text : undefined);
    if (event.type === 'message_start') count(event.message.usage);
    if (event.type === 'content_block_start') content.set(event.index, { ...event.content_block });
    if (event.type === 'content_block_delta') extend(content.get(event.index) ?? {}, event.delta);
    if (event.type === 'message_delta') {
      stopReason = event.delta.stop_reason;
      count(event.usage);
    }
    whole ||= event.type === 'message_stop';
  }
  return { content: [...content.values()], stop_reason: whole ? stopReason : null, usage };
}

function extend(block: Record<string, unknown>, delta: unknown): void {
  for (const field of ['text', 'thinking', 'signature', 'partial_json']) {
    const [before, piece] = [block[field], propertyOf(delta, field)];
    if (typeof piece === 'string') block[field] = (typeof before === 'string' ? before : '') + piece;
  }
}

function toReply(body: unknown, { origin }: Profile): Reply | Failure {
  if (propertyOf(body, 'error')) throw new ErrorInBody(body);
  const { content, stop_reason: stop, usage: used } = message.parse(body);
  const usage = used
    ? {
        input: used.input_tokens + used.cache_read_input_tokens + used.cache_creation_input_tokens,
        output: used.output_tokens,
        cacheRead: used.cache_read_input_tokens,
        cacheWrite: used.cache_creation_input_tokens,
      }
    : undefined;
  const calls = content
    .filter(({ type }) => type === 'tool_use')
    .map((block) => ({
      tool: block.name ?? '',
      args: block.partial_json || JSON.stringify(block.input ?? {}),
    }));

  if (stop === 'refusal') return unusable('refused', 'the model refused', usage);
  if (stop === 'model_context_window_exceeded')
    return unusable('overflow', "the reply filled the model's window", usage);
  if (stop === 'schema_enforcement_failed' || (stop === 'tool_use' && calls.length === 0)) {
    return unusable('malformed', 'the reply had no valid tool call', usage);
  }
  if (!stop || !['end_turn', 'tool_use', 'stop_sequence', 'max_tokens'].includes(stop)) {
    return unfinished(stop, usage);
  }
  return {
    ok: true,
    text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
    calls,
    cut: stop === 'max_tokens',
    usage,
    attachment: content.some(({ type }) => type.endsWith('thinking')) ? { origin, data: content } : undefined,
  };
}
