/**
 * A GGUF model that is wired by hand, not trained: each token picks the next. It calls `weather`, and answers once it
 * has a result. It tests wire formats against a real llama.cpp, and says nothing about how models behave.
 */
const WIDTH = 64;
const [NORMAL, UNKNOWN, CONTROL, BYTE] = [1, 2, 3, 6];

const END = '<|im_end|>';
// The template ends the prompt with this token after a tool's result.
const CUE = '\n\n';
const CALL = [
  '<tool_call>',
  '\n{"name":▁"weather",▁"arguments":▁{"city":▁',
  '"Madrid"}}\n',
  '</tool_call>',
  END,
];
const ANSWER = [CUE, 'It▁is▁clear.', END];

const TEMPLATE = `
{%- if tools %}{{ '<|im_start|>system\\n<tools>' }}
  {%- for tool in tools %}{{ '\\n' + (tool|tojson) }}{%- endfor %}{{ '\\n</tools><|im_end|>\\n' }}
{%- endif %}
{%- for message in messages %}
  {%- if message.role == 'tool' %}{{ '<|im_start|>user\\n<tool_response>\\n' + message.content + '\\n</tool_response>' }}
  {%- else %}{{ '<|im_start|>' + message.role + '\\n' + (message.content or '') }}
    {%- for call in message.tool_calls or [] %}
      {{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' + (call.function.arguments|tojson) + '}\\n</tool_call>' }}
    {%- endfor %}
  {%- endif %}{{ '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}
  {%- if messages[-1].role == 'tool' %}{{ '\\n' }}{%- endif %}
{%- endif %}`.trim();

const bytesOf = (Type, ...values) => Buffer.from(Type.of(...values).buffer);
const u32 = (n) => bytesOf(Uint32Array, n);
const u64 = (n) => bytesOf(BigUint64Array, BigInt(n));
const f32 = (n) => bytesOf(Float32Array, n);
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);

const TYPES = { u32: [4, u32], i32: [5, u32], f32: [6, f32], string: [8, string] };
const value = (type, content) => [u32(TYPES[type][0]), TYPES[type][1](content)];
const list = (type, items) => [
  u32(9),
  u32(TYPES[type][0]),
  u64(items.length),
  ...items.map((item) => TYPES[type][1](item)),
];

export function toyModel() {
  const vocabulary = new Map([
    ['<unk>', UNKNOWN],
    ...['<s>', END, '<|im_start|>'].map((token) => [token, CONTROL]),
    ...Array.from({ length: 256 }, (_, byte) => [
      `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
      BYTE,
    ]),
    ...['▁', ...CALL, ...ANSWER].filter((token) => token !== END).map((token) => [token, NORMAL]),
  ]);
  const tokens = [...vocabulary.keys()];

  // Each token that has a successor gets a dimension of its own. All the others share the first, which starts a call.
  const links = [
    [undefined, CALL[0]],
    ...[CALL, ANSWER].flatMap((chain) => chain.slice(1).map((next, at) => [chain[at], next])),
  ];
  const embedding = new Float32Array(tokens.length * WIDTH);
  const output = new Float32Array(tokens.length * WIDTH);
  for (const [id, token] of tokens.entries())
    embedding[
      id * WIDTH +
        Math.max(
          0,
          links.findIndex(([from]) => from === token),
        )
    ] = 1;
  for (const [dimension, [, next]] of links.entries()) output[tokens.indexOf(next) * WIDTH + dimension] = 5;

  const metadata = Object.entries({
    'general.architecture': value('string', 'llama'),
    'llama.context_length': value('u32', 8192),
    'llama.embedding_length': value('u32', WIDTH),
    'llama.feed_forward_length': value('u32', WIDTH),
    'llama.block_count': value('u32', 1),
    'llama.attention.head_count': value('u32', 1),
    'llama.attention.layer_norm_rms_epsilon': value('f32', 1e-5),
    'tokenizer.ggml.model': value('string', 'llama'),
    'tokenizer.ggml.tokens': list('string', tokens),
    'tokenizer.ggml.scores': list('f32', Array(tokens.length).fill(0)),
    'tokenizer.ggml.token_type': list('i32', [...vocabulary.values()]),
    'tokenizer.ggml.bos_token_id': value('u32', tokens.indexOf('<s>')),
    'tokenizer.ggml.eos_token_id': value('u32', tokens.indexOf(END)),
    'tokenizer.chat_template': value('string', TEMPLATE),
  });
  const idle = ['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'];
  const tensors = [
    ['token_embd', [WIDTH, tokens.length], embedding],
    ['output', [WIDTH, tokens.length], output],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [
      name,
      [WIDTH],
      new Float32Array(WIDTH).fill(1),
    ]),
    ...idle.map((name) => [`blk.0.${name}`, [WIDTH, WIDTH], new Float32Array(WIDTH * WIDTH)]),
  ];

  const parts = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, content] of metadata) parts.push(string(key), ...content);
  let offset = 0;
  for (const [name, shape, data] of tensors) {
    parts.push(string(`${String(name)}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    offset += data.byteLength;
  }
  const header = Buffer.concat(parts);
  return Buffer.concat([
    header,
    Buffer.alloc(-header.length & 31),
    ...tensors.map(([, , data]) => Buffer.from(data.buffer)),
  ]);
}
