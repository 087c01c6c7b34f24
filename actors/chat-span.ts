/** A model call's span, by OpenTelemetry's conventions for generative AI. */
import type { Usage } from '../src/journal/events.ts';
import {
  type Failure,
  type Model,
  type ModelRequest,
  type Reply,
  type Turn,
  turnsSent,
} from '../src/models/model.ts';
import { parseJson } from '../src/system/text.ts';
import { type Attributes, type Span, SpanKind } from '../src/telemetry/spans.ts';

/** The providers that the conventions know by another name. */
const PROVIDER_NAMES: Readonly<Record<string, string>> = { gemini: 'gcp.gemini' };

interface Asking {
  name: string;
  model: Model;
  request: ModelRequest;
  isWatched: boolean;
}

export function chatSpan(run: Span, { name, model, request, isWatched }: Asking): Span {
  const describe = (): Attributes => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDER_NAMES[model.provider] ?? model.provider,
    'gen_ai.request.model': model.id,
    'gen_ai.request.max_tokens': request.maxOutput ?? model.maxOutput,
    ...(model.baseUrl && {
      ...serverOf(new URL(model.baseUrl)),
      'gen_ai.request.stream': (model.stream ?? isWatched) || undefined,
    }),
    'arnes.model': name,
    'arnes.purpose': request.purpose,
  });
  return run.child(`chat ${model.id}`, describe, { kind: SpanKind.CLIENT }).setContent(() => ({
    'gen_ai.system_instructions': textParts(request.system),
    'gen_ai.input.messages': turnsSent(request).flatMap(messagesOf),
  }));
}

export function noteAttempt(
  span: Span,
  attempt: Reply | Failure,
  { usage, costUsd }: { usage: Usage; costUsd: number },
): void {
  span.set(() => ({
    'gen_ai.response.finish_reasons': [finishReasonOf(attempt)],
    'gen_ai.usage.input_tokens': usage.input,
    'gen_ai.usage.output_tokens': usage.output,
    'gen_ai.usage.cache_read.input_tokens': usage.cacheRead,
    'gen_ai.usage.cache_write.input_tokens': usage.cacheWrite,
    'arnes.usage.estimated': usage.estimated,
    'arnes.cost_usd': costUsd,
  }));
  if (!attempt.ok) return;
  span.setContent(() => {
    const calls = attempt.calls.map(({ tool, args }) => ({
      type: 'tool_call',
      name: tool,
      arguments: parseJson(args) ?? args,
    }));
    const parts = [...textParts(attempt.text), ...calls];
    return {
      'gen_ai.output.messages': [{ role: 'assistant', parts, finish_reason: finishReasonOf(attempt) }],
    };
  });
}

const serverOf = ({ hostname, port, protocol }: URL): Attributes => ({
  'server.address': hostname.replace(/^\[|\]$/g, ''),
  'server.port': Number(port) || (protocol === 'https:' ? 443 : 80),
});

function finishReasonOf(attempt: Reply | Failure): string {
  if (!attempt.ok) return attempt.fault === 'refused' ? 'content_filter' : 'error';
  if (attempt.cut) return 'length';
  return attempt.calls.length > 0 ? 'tool_call' : 'stop';
}

const textParts = (content: string) => (content === '' ? [] : [{ type: 'text', content }]);

function messagesOf(turn: Turn): { role: string; parts: object[] }[] {
  if (turn.role === 'user') return [{ role: 'user', parts: textParts(turn.text) }];
  const calls = turn.calls.map(({ id, tool, args }) => ({
    type: 'tool_call',
    id,
    name: tool,
    arguments: args,
  }));
  return [
    { role: 'assistant', parts: [...textParts(turn.text), ...calls] },
    ...turn.calls.map(({ id, result }) => ({
      role: 'tool',
      parts: [{ type: 'tool_call_response', id, response: result }],
    })),
  ];
}
