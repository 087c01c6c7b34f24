import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback server until the test ends; gives its URL. What `answer` throws fails the test, as a stray rejection. */
export async function listen(answer) {
  const server = createServer((request, response) => {
    const send = (status, body, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    // A process may be killed halfway through its request, which then never arrived.
    void text(request).then(
      (body) => answer({ body, request, send }),
      () => {},
    );
  });
  // Closing an idle connection can race with its next request, which would be a fault that nobody counted.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
