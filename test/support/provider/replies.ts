/** One scripted reply in each API's shape: `whole` for a plain response, and `events` for a stream. */
import { randomUUID } from 'node:crypto';
import { binding } from './rules.ts';

const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const argsText = ({ args = {} }) => (typeof args === 'string' ? args : JSON.stringify(args));

export function chatReply(
  { text = '', calls = [], thinking, cut, finish, usage },
  body,
  { dialect, issued },
) {
  if (thinking) issued.add(thinking);
  const gemini = dialect === 'gemini';
  const toolCalls = calls.map((call, index) => ({
    // Real servers repeat ids, which is why the harness makes its own.
    id: gemini ? '' : `call.${index}`,
    type: 'function',
    function: { name: call.tool, arguments: argsText(call) },
    ...(gemini && thinking && index === 0 && { extra_content: { google: { thought_signature: thinking } } }),
  }));
  const reasoning = (piece) =>
    ({
      deepseek: { reasoning_content: piece },
      openrouter: { reasoning_details: [{ type: 'reasoning.text', index: 0, text: piece }] },
    })[dialect];
  const reason = finish ?? (cut ? 'length' : calls.length > 0 && !gemini ? 'tool_calls' : 'stop');
  const used = usage && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    ...(dialect === 'deepseek'
      ? { prompt_cache_hit_tokens: usage.cached }
      : { prompt_tokens_details: { cached_tokens: usage.cached } }),
  };
  const message = {
    role: 'assistant',
    content: text,
    ...(thinking && reasoning(thinking)),
    ...(calls.length > 0 && { tool_calls: toolCalls }),
  };

  const callDeltas = toolCalls.flatMap((call, index) => {
    const [first, second] = halves(call.function.arguments);
    if (gemini) return [call];
    return [
      { ...call, index, function: { ...call.function, arguments: first } },
      { index, function: { arguments: second } },
    ];
  });
  const deltas = [
    ...(thinking ? halves(thinking).map((piece) => reasoning(piece) ?? {}) : []),
    ...halves(text).map((content) => ({ content })),
    ...callDeltas.map((call) => ({ tool_calls: [call] })),
  ];
  return {
    whole: {
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason: reason }],
      usage: used,
    },
    events: [
      ...deltas.map((delta) => ({ choices: [{ index: 0, delta, finish_reason: null }] })),
      { choices: [{ index: 0, delta: {}, finish_reason: reason }] },
      ...(body.stream_options?.include_usage ? [{ choices: [], usage: used }] : []),
      '[DONE]',
    ],
  };
}

export function responsesReply({ text = '', calls = [], thinking, cut, usage }, body, { issued }) {
  if (thinking) issued.add(thinking);
  const encrypted = body.include?.includes('reasoning.encrypted_content') ? thinking : null;
  const output = [
    ...(thinking
      ? [{ type: 'reasoning', id: `rs_${randomUUID()}`, summary: [], encrypted_content: encrypted }]
      : []),
    ...(text
      ? [
          {
            type: 'message',
            id: `msg_${randomUUID()}`,
            role: 'assistant',
            content: [{ type: 'output_text', text }],
          },
        ]
      : []),
    ...calls.map((call) => ({
      type: 'function_call',
      id: `fc_${randomUUID()}`,
      call_id: 'call.0',
      name: call.tool,
      arguments: argsText(call),
    })),
  ];
  const whole = {
    object: 'response',
    status: cut ? 'incomplete' : 'completed',
    incomplete_details: cut ? { reason: 'max_output_tokens' } : null,
    error: null,
    output,
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cached },
    },
  };
  return {
    whole,
    events: [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [] } },
      ...halves(text).map((delta) => ({ type: 'response.output_text.delta', delta })),
      { type: `response.${whole.status}`, response: whole },
    ],
  };
}

export function messagesReply({ text = '', calls = [], thinking, cut, finish, usage }, body, { bound }) {
  const signature = randomUUID();
  if (thinking !== undefined) bound.set(signature, binding(body, body.messages, thinking));
  const blocks = [
    ...(thinking === undefined ? [] : [{ type: 'thinking', thinking, signature }]),
    { type: 'text', text },
    ...calls.map((call, index) => ({
      type: 'tool_use',
      id: `toolu_${index}`,
      name: call.tool,
      input: call.args ?? {},
    })),
  ];
  const stop = finish ?? (cut ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn');
  const used = usage && {
    input_tokens: usage.input - usage.cached,
    cache_read_input_tokens: usage.cached,
    output_tokens: usage.output,
  };

  const pieces = (block) =>
    ({
      thinking: () => [
        { ...block, thinking: '', signature: '' },
        ...halves(block.thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
        { type: 'signature_delta', signature },
      ],
      text: () => [
        { ...block, text: '' },
        ...halves(block.text).map((piece) => ({ type: 'text_delta', text: piece })),
      ],
      tool_use: () => [
        { ...block, input: {} },
        ...halves(argsText({ args: block.input })).map((json) => ({
          type: 'input_json_delta',
          partial_json: json,
        })),
      ],
    })[block.type]();
  return {
    whole: { type: 'message', role: 'assistant', content: blocks, stop_reason: stop, usage: used },
    events: [
      {
        type: 'message_start',
        message: { type: 'message', content: [], usage: used && { ...used, output_tokens: 1 } },
      },
      ...blocks.flatMap((block, index) => {
        const [start, ...deltas] = pieces(block);
        return [
          { type: 'content_block_start', index, content_block: start },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ];
      }),
      {
        type: 'message_delta',
        delta: { stop_reason: stop },
        usage: used && { output_tokens: used.output_tokens, input_tokens: null },
      },
      { type: 'message_stop' },
    ],
  };
}
