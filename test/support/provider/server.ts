import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { chatReply, messagesReply, responsesReply } from './replies.ts';
import { chatRules, messagesRules, responsesRules, tokensOfBody } from './rules.ts';

export const KEY = 'sk-test-0123456789';

const APIS = {
  '/v1/chat/completions': [chatRules, chatReply],
  '/v1/responses': [responsesRules, responsesReply],
  '/v1/messages': [messagesRules, messagesReply],
};

/**
 * A strict local server for the three APIs. A request that a real one would refuse gets a 400, and fails the test.
 *
 * `script` is a list with a reply for each request, or a function of the request. A reply is an answer, or
 * `{text, calls, thinking, cut, finish, usage}`, or `{status, body, headers}`. Of a stream, `only` sends that many
 * events, and `afterwards` is 'hang', 'end', 'reset' or one more event.
 *
 * With a `window`, it counts each request, at `density` tokens for four bytes, and refuses one that leaves no room for
 * its reply. Those are kept in `refused`. Unless it is `terse`, its error names the window.
 */
export async function startProvider(script, { dialect, key = KEY, window, density = 1, terse } = {}) {
  const memory = { dialect, issued: new Set(), bound: new Map() };
  const requests = [];
  const refused = [];
  const violations = [];

  const answer = async (request, response) => {
    const send = (status, body, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    const body = await json(request);
    const offered = request.headers['x-api-key'] ?? request.headers.authorization?.replace('Bearer ', '');
    if (offered !== key)
      return send(401, {
        error: { type: 'authentication_error', message: `Incorrect API key provided: ${offered}` },
      });

    let turn;
    try {
      turn = { ...APIS[request.url][0](body, memory), body, headers: request.headers, at: performance.now() };
    } catch (error) {
      violations.push(error.message);
      return send(400, { error: { type: 'invalid_request_error', message: error.message } });
    }
    turn.tokens = window ? Math.ceil(tokensOfBody(body) * density) : JSON.stringify(body).length >> 2;
    if (turn.tokens + (body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens) > window) {
      refused.push(turn);
      const message = terse
        ? 'Context size has been exceeded.'
        : `This model's maximum context length is ${window} tokens.`;
      return send(400, { error: { type: 'invalid_request_error', message } });
    }
    requests.push(turn);
    const scripted = await (typeof script === 'function'
      ? script(turn)
      : (script[requests.length - 1] ?? script.at(-1)));
    const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
    if (reply.status) return send(reply.status, reply.body, reply.headers);

    const usage =
      reply.usage === null ? undefined : { input: turn.tokens, output: 20, cached: 0, ...reply.usage };
    const { whole, events } = APIS[request.url][1]({ ...reply, usage }, body, memory);
    return body.stream ? stream(response, events, reply) : send(200, whole);
  };

  const server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(() => {
    close();
    expect(violations).toEqual([]);
  });

  const url = `http://127.0.0.1:${server.address().port}`;
  /** The settings of a model on this server. */
  const model = ({ api = 'openai', ...more } = {}) => ({
    api,
    baseUrl: api === 'anthropic' ? url : `${url}/v1`,
    apiKey: key,
    model: 'test-model',
    price: { input: 1, output: 10, cacheRead: 0.1 },
    ...more,
  });
  return { url, requests, refused, model, close };
}

async function stream(response, events, { only, afterwards = 'end', between }) {
  const write = (event) =>
    new Promise((sent) =>
      response.write(
        `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
        sent,
      ),
    );
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events.slice(0, only)) {
    await write(event);
    await between?.();
  }
  if (typeof afterwards === 'object') await write(afterwards);
  if (afterwards === 'reset') response.destroy();
  else if (afterwards !== 'hang') response.end();
}

export const NEVER = new Promise(() => {});
