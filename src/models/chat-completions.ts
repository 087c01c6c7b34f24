/** OpenAI's Chat Completions, as DeepSeek, OpenRouter, Gemini, Ollama, llama.cpp and others speak it. */
import OpenAI from 'openai';
import type { ChatCompletionMessageParam } from 'openai/resources/chat/completions';
import { z } from 'zod';
import { remembered } from '../system/remembered.ts';
import { assembleChatStream, type ChatAnswer, parseChatReply } from './chat-replies.ts';
import { geminiSchema } from './gemini-schema.ts';
import { type Failure, type ModelRequest, type Reply, type StepTurn, turnsSent } from './model.ts';
import { inPieces } from './pieces.ts';
import type { Profile } from './profile.ts';
import {
  CACHE_MARK,
  type Connect,
  cachesTurns,
  ownAttachment,
  sdkClient,
  unfinished,
  unusable,
} from './wire.ts';

const attached = z.object({
  reasoning_content: z.string().optional(),
  reasoning_details: z.array(z.unknown()).optional(),
  /** One for each call, in order. */
  extra_content: z.array(z.unknown()).optional(),
});

export const connect: Connect = (profile) => {
  const { completions } = sdkClient(profile, (options) => new OpenAI(options)).chat;
  return async (request, { signal, onEvent }) => {
    const body = chatBody(request, profile);
    if (!onEvent)
      return toReply(
        parseChatReply(await completions.create(...inPieces(body, 'messages', signal))),
        profile,
      );
    const streamed = { ...body, stream: true as const, stream_options: { include_usage: true } };
    return toReply(
      await assembleChatStream(await completions.create(...inPieces(streamed, 'messages', signal)), onEvent),
      profile,
    );
  };
};

export function chatBody(request: ModelRequest, profile: Profile) {
  const { system, tools, noCalls, maxOutput } = request;
  const messages: ChatCompletionMessageParam[] = [
    { role: 'system', content: system },
    ...turnsSent(request).flatMap((turn) =>
      turn.role === 'step' ? stepMessages(turn, profile) : { role: turn.role, content: turn.text },
    ),
  ];
  const caches = profile.quirks.cacheNeedsMark?.test(profile.model) && cachesTurns(request, profile);
  const isGemini = profile.quirks.geminiSchemas?.test(profile.model);
  const functions = tools.map(({ name, description, input, adaptable }) => ({
    type: 'function' as const,
    function: {
      name,
      description,
      parameters: isGemini && (adaptable || request.aids?.includes(name)) ? geminiSchema(input) : input,
    },
  }));
  return {
    ...(tools.length > 0 &&
      profile.quirks.toolsNeedNoReasoning?.test(profile.model) && { reasoning_effort: 'none' as const }),
    ...(caches && CACHE_MARK),
    ...profile.extraBody,
    model: profile.model,
    [profile.maxTokensField]: maxOutput ?? profile.maxOutput,
    ...(tools.length > 0 && { tools: functions }),
    ...(tools.length > 0 && noCalls && !caches && { tool_choice: 'none' as const }),
    messages,
  };
}

const stepMessages = remembered((step: StepTurn, profile: Profile): ChatCompletionMessageParam[] => {
  const own = attached.parse(ownAttachment(step, profile) ?? {});
  const { reasoningFiller, signatureFiller } = profile.quirks;
  const filler =
    signatureFiller && !own.extra_content ? { google: { thought_signature: signatureFiller } } : undefined;
  const calls = step.calls.map(({ id, tool, args }, index) => ({
    id,
    type: 'function' as const,
    function: { name: tool, arguments: JSON.stringify(args) },
    extra_content: own.extra_content?.[index] ?? filler,
  }));
  const reply = {
    role: 'assistant' as const,
    content: step.text.trim() === '' ? null : step.text,
    reasoning_content: own.reasoning_content ?? reasoningFiller,
    reasoning_details: own.reasoning_details,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  return [
    reply,
    ...step.calls.map(({ id, result }) => ({ role: 'tool' as const, tool_call_id: id, content: result })),
  ];
});

function toReply({ message, finish, usage }: ChatAnswer, { origin }: Profile): Reply | Failure {
  if (finish?.startsWith('content_filter') || message.refusal) {
    return unusable('refused', `the model refused: ${message.refusal ?? 'content filter'}`, usage);
  }
  if (!['stop', 'eos', 'tool_calls', 'length'].includes(finish ?? '')) return unfinished(finish, usage);
  const calls = message.tool_calls ?? [];
  if (finish === 'tool_calls' && calls.length === 0)
    return unusable('malformed', 'the reply announced calls but had none', usage);

  const extras = calls.map((call) => call.extra_content ?? null);
  const data: z.infer<typeof attached> = {
    reasoning_content: message.reasoning_content || undefined,
    reasoning_details: message.reasoning_details?.length ? message.reasoning_details : undefined,
    extra_content: extras.some((extra) => extra !== null) ? extras : undefined,
  };
  return {
    ok: true,
    // Some local servers leave a model's thinking at the head of its text.
    text: (message.content ?? '').replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, ''),
    calls: calls.map((call) => ({ tool: call.function?.name ?? '', args: call.function?.arguments ?? '' })),
    cut: finish === 'length',
    usage,
    attachment: Object.values(data).some((part) => part !== undefined) ? { origin, data } : undefined,
  };
}
