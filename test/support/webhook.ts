import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A local server that keeps what it accepts. `statusFor` may refuse a request. */
export async function startWebhook(statusFor = () => 204) {
  const [requests, received] = [[], []];
  const answer = async (request, response) => {
    const body = await text(request);
    const message = body === '' ? undefined : JSON.parse(body);
    requests.push({ method: request.method, url: request.url, headers: request.headers, message });
    const status = statusFor(message);
    if (status < 300 && message) received.push(message);
    response.writeHead(status).end();
  };
  const server = createServer((request, response) => void answer(request, response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    requests,
    received,
    kinds: () => received.map(({ kind }) => kind),
  };
}
