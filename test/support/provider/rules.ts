/**
 * What the real APIs refuse, written from their documentation and apart from the code under test. Each function
 * throws on a request that would get a 400, and otherwise gives it back as plain turns.
 */
import assert from 'node:assert/strict';
import { checkSchema } from './schemas.ts';

const NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const ID = /^[a-zA-Z0-9_-]{1,40}$/;
const blank = (text) => typeof text !== 'string' || text.trim() === '';

function wellFormed(value) {
  if (typeof value === 'string') assert(value.isWellFormed(), 'the request has a lone surrogate');
  else if (value && typeof value === 'object')
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      wellFormed(key);
      wellFormed(value[key]);
    }
}

function checkTools({ tools, tool_choice: choice }, read, dialect) {
  assert(tools || choice === undefined, 'tool_choice is only allowed when tools are specified');
  assert(tools === undefined || tools.length > 0, 'tools: must not be an empty list');
  return (tools ?? []).map(read).map(([name, schema]) => {
    assert.match(name, NAME);
    checkSchema(schema, dialect);
    return name;
  });
}

/** A stand-in for a tokenizer: a token for four bytes of text, and one for each field. */
export function tokensOfBody(part) {
  if (typeof part === 'string') return Buffer.byteLength(part) / 4;
  return part && typeof part === 'object'
    ? Object.values(part).reduce((tokens, value) => tokens + 1 + tokensOfBody(value), 0)
    : 0;
}

/** Each call must be answered, once, before the conversation goes on. */
function pairing() {
  const [open, used, results] = [new Set(), new Set(), []];
  return {
    results,
    call(id, name, args) {
      assert.match(id, ID);
      assert.match(name, NAME);
      assert(!used.has(id), `the call id ${id} is used twice`);
      assert(args && typeof args === 'object' && !Array.isArray(args), 'arguments must be an object');
      wellFormed(args);
      used.add(id);
      open.add(id);
    },
    result(id, content) {
      assert(open.delete(id), `the result ${id} answers no call`);
      assert(!blank(content), 'a result is empty');
      results.push(content);
    },
    settled: () => assert.equal(open.size, 0, 'a call has no result'),
  };
}

export function chatRules(body, { dialect, issued = new Set() } = {}) {
  wellFormed(body);
  const limit = dialect === 'openai' ? 'max_completion_tokens' : 'max_tokens';
  assert.deepEqual(
    Object.keys(body).filter((key) => key.startsWith('max_')),
    [limit],
    `this server takes ${limit} alone`,
  );
  assert(body.stream || !body.stream_options, 'stream_options needs stream');
  const tools = checkTools(body, (tool) => [tool.function.name, tool.function.parameters], dialect);
  const pairs = pairing();
  for (const [index, message] of body.messages.entries()) {
    if (message.role === 'tool') {
      pairs.result(message.tool_call_id, message.content);
      continue;
    }
    pairs.settled();
    assert(message.role !== body.messages[index - 1]?.role, 'roles must alternate');
    assert(
      message.tool_calls === undefined || message.tool_calls.length > 0,
      'tool_calls: must not be an empty list',
    );
    assert(!blank(message.content) || (message.content === null && message.tool_calls), 'a message is empty');
    for (const call of message.tool_calls ?? []) {
      pairs.call(call.id, call.function.name, JSON.parse(call.function.arguments));
      assert(dialect === 'gemini' || !call.extra_content, 'unknown field extra_content');
    }
    if (message.role !== 'assistant') continue;
    if (dialect === 'deepseek')
      assert(
        message.reasoning_content === ' ' || issued.has(message.reasoning_content),
        'reasoning_content must be passed back',
      );
    else assert.equal(message.reasoning_content, undefined, 'unknown field reasoning_content');
    if (dialect === 'gemini' && message.tool_calls) {
      const signature = message.tool_calls[0].extra_content?.google.thought_signature;
      assert(
        signature === 'skip_thought_signature_validator' || issued.has(signature),
        'a call is missing its thought_signature',
      );
    }
    for (const { text } of message.reasoning_details ?? [])
      assert(dialect === 'openrouter' && issued.has(text), 'invalid reasoning_details');
  }
  pairs.settled();
  const step = body.messages.filter(({ role }) => role === 'assistant').length;
  return {
    system: body.messages[0].content,
    task: body.messages[1].content,
    tools,
    step,
    results: pairs.results,
  };
}

export function responsesRules(body, { issued = new Set() } = {}) {
  wellFormed(body);
  assert.equal(body.store, false);
  assert(body.max_output_tokens >= 16);
  const tools = checkTools(body, (tool) => [tool.name, tool.parameters]);
  const pairs = pairing();
  let step = 0;
  for (const [index, item] of body.input.entries()) {
    const [before, after] = [body.input[index - 1], body.input[index + 1]];
    if (item.type === 'function_call_output') pairs.result(item.call_id, item.output);
    else if (before?.role === 'user' || before?.type === 'function_call_output') {
      pairs.settled();
      step += item.role === 'user' ? 0 : 1;
    }
    if (item.type === 'function_call') pairs.call(item.call_id, item.name, JSON.parse(item.arguments));
    assert(item.type || item.role === 'user', "Cannot determine type of 'item'");
    if (item.role && !item.id) assert(!blank(item.content), 'a message is empty');
    if (item.type === 'reasoning') {
      assert(issued.has(item.encrypted_content), 'the encrypted content could not be verified');
      assert(after?.id, 'a reasoning item was provided without its required following item');
    }
  }
  pairs.settled();
  return { system: body.instructions, task: body.input[0].content, tools, step, results: pairs.results };
}

/** What a thinking block's signature binds it to: its own text, and all that stood before it. */
export const binding = ({ system, tools }, messages, thinking) =>
  withoutMarks([system, tools, messages, thinking]);

/** Cache marks move from request to request, and are no part of what is cached or signed. */
export const withoutMarks = (part) =>
  JSON.stringify(part, (key, value) => (key === 'cache_control' ? undefined : value));

export function messagesRules(body, { bound = new Map() } = {}) {
  wellFormed(body);
  assert(body.max_tokens > 0);
  const system = typeof body.system === 'string' ? [{ text: body.system }] : body.system;
  const marked = [body, ...system, ...body.messages.flatMap(({ content }) => content)].filter(
    (part) => part.cache_control,
  );
  assert(marked.length <= 4, 'a maximum of 4 blocks with cache_control may be provided');
  for (const { type, cache_control: mark } of marked)
    assert(mark.type === 'ephemeral' && type !== 'thinking');
  assert(body.tool_choice === undefined || body.tool_choice.type, 'tool_choice: expected an object');
  const tools = checkTools(body, (tool) => [tool.name, tool.input_schema]);
  const pairs = pairing();
  for (const [index, { role, content }] of body.messages.entries()) {
    assert.equal(role, index % 2 === 0 ? 'user' : 'assistant', 'roles must alternate');
    assert(content.length > 0, 'a message is empty');
    for (const block of content) {
      if (block.type === 'tool_result') pairs.result(block.tool_use_id, block.content);
      else if (role === 'user') pairs.settled();
      if (block.type === 'text') assert(!blank(block.text), 'text content blocks must be non-empty');
      if (block.type === 'tool_use') {
        assert.deepEqual(Object.keys(block).toSorted(), ['id', 'input', 'name', 'type']);
        pairs.call(block.id, block.name, block.input);
      }
      if (block.type === 'thinking') {
        const expected = binding(body, body.messages.slice(0, index), block.thinking);
        assert(bound.get(block.signature) === expected, 'Invalid `signature` in `thinking` block');
      }
    }
    if (role === 'user') pairs.settled();
  }
  assert.equal(body.messages.at(-1).role, 'user');
  const step = body.messages.filter(({ role }) => role === 'assistant').length;
  return {
    system: system[0].text,
    task: body.messages[0].content[0].text,
    tools,
    step,
    results: pairs.results,
  };
}
