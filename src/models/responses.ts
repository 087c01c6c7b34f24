/** OpenAI's Responses API, used without server-side state. */
import OpenAI from 'openai';
import type { ResponseInputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { z } from 'zod';
import { propertyOf } from '../system/errors.ts';
import { remembered } from '../system/remembered.ts';
import { type Failure, type ModelRequest, type Reply, type StepTurn, turnsSent } from './model.ts';
import { inPieces } from './pieces.ts';
import type { Profile } from './profile.ts';
import {
  type Connect,
  ErrorInBody,
  eventsOf,
  type OnEvent,
  ownAttachment,
  sdkClient,
  tokenCount,
  unfinished,
  unusable,
} from './wire.ts';

const items = z.array(z.looseObject({ type: z.string() }));
const functionCall = z.object({ name: z.string(), arguments: z.string() });
const messageItem = z.object({
  content: z.array(z.object({ text: z.string().optional(), refusal: z.string().optional() })),
});

const response = z.object({
  status: z.string(),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  output: items,
  usage: z
    .object({
      input_tokens: tokenCount,
      output_tokens: tokenCount,
      input_tokens_details: z.object({ cached_tokens: tokenCount, cache_write_tokens: tokenCount }).nullish(),
    })
    .nullish(),
});

export const connect: Connect = (profile) => {
  const { responses } = sdkClient(profile, (options) => new OpenAI(options));
  return async (request, { signal, onEvent }) => {
    const body = responsesBody(request, profile);
    if (!onEvent)
      return toReply(
        await (await responses.create(...inPieces(body, 'input', signal)).asResponse()).json(),
        profile,
      );
    const streamed = inPieces({ ...body, stream: true as const }, 'input', signal);
    const final = await finalResponse(await responses.create(...streamed), onEvent);
    return final ? toReply(final, profile) : unfinished();
  };
};

export function responsesBody(request: ModelRequest, profile: Profile) {
  const { system, tools, noCalls, maxOutput } = request;
  const functions = tools.map(({ name, description, input }) => ({
    type: 'function' as const,
    name,
    description,
    parameters: input,
    strict: false,
  }));
  return {
    include: ['reasoning.encrypted_content' as const],
    ...profile.extraBody,
    model: profile.model,
    max_output_tokens: maxOutput ?? profile.maxOutput,
    store: false,
    instructions: system,
    ...(tools.length > 0 && { tools: functions }),
    ...(tools.length > 0 && noCalls && { tool_choice: 'none' as const }),
    input: turnsSent(request).flatMap((turn) =>
      turn.role === 'step' ? stepItems(turn, profile) : { role: turn.role, content: turn.text },
    ),
  };
}

const stepItems = remembered((step: StepTurn, profile: Profile): ResponseInputItem[] => {
  const results = step.calls.map(({ id, result }) => ({
    type: 'function_call_output' as const,
    call_id: id,
    output: result,
  }));
  const calls = step.calls.map(({ id, tool, args }) => ({
    type: 'function_call' as const,
    call_id: id,
    name: tool,
    arguments: JSON.stringify(args),
  }));
  const own = ownAttachment(step, profile);
  if (own === undefined) {
    // OpenAI takes a message without its `type`, and llama.cpp does not.
    return [
      ...(step.text.trim() === ''
        ? []
        : [{ type: 'message' as const, role: 'assistant' as const, content: step.text }]),
      ...calls,
      ...results,
    ];
  }
  // A reasoning item must be followed by the very item that followed it, so the turn goes back in its own order.
  const replayed = items
    .parse(own)
    .map((item) => (item.type === 'function_call' ? { ...item, ...calls.shift() } : item));
  return [...(replayed as ResponseInputItem[]), ...results];
});

async function finalResponse(stream: AsyncIterable<ResponseStreamEvent>, onEvent: OnEvent): Promise<unknown> {
  let final: unknown;
  for await (const event of eventsOf(stream, () => final !== undefined)) {
    onEvent(event.type === 'response.output_text.delta' ? event.delta : undefined);
    if (event.type === 'error') throw new ErrorInBody(event);
    if (
      event.type === 'response.completed' ||
      event.type === 'response.incomplete' ||
      event.type === 'response.failed'
    ) {
      final = event.response;
    }
  }
  return final;
}

function toReply(body: unknown, { origin }: Profile): Reply | Failure {
  if (propertyOf(body, 'error')) throw new ErrorInBody(propertyOf(body, 'error'));
  const { status, incomplete_details: incomplete, output, usage: used } = response.parse(body);
  const usage = used
    ? {
        input: used.input_tokens,
        output: used.output_tokens,
        cacheRead: used.input_tokens_details?.cached_tokens ?? 0,
        cacheWrite: used.input_tokens_details?.cache_write_tokens ?? 0,
      }
    : undefined;
  const ofType = (wanted: string) => output.filter(({ type }) => type === wanted);
  const messages = ofType('message').map((item) => messageItem.parse(item).content);

  const refusal = messages.flat().find((part) => part.refusal)?.refusal;
  if (refusal || incomplete?.reason === 'content_filter') {
    return unusable('refused', `the model refused: ${refusal ?? 'content filter'}`, usage);
  }
  const cut = status === 'incomplete' && incomplete?.reason === 'max_output_tokens';
  if (status !== 'completed' && !cut) return unusable('transient', `the reply ended as "${status}"`, usage);

  // With nothing stored on the server, reasoning can go back only in its encrypted form.
  const replayable =
    ofType('reasoning').length > 0 && ofType('reasoning').every((item) => item.encrypted_content);
  return {
    ok: true,
    text: messages.map((parts) => parts.map(({ text }) => text ?? '').join('')).join('\n\n'),
    calls: ofType('function_call')
      .map((item) => functionCall.parse(item))
      .map(({ name, arguments: args }) => ({ tool: name, args })),
    cut,
    usage,
    attachment: replayable ? { origin, data: output } : undefined,
  };
}
