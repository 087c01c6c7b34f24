import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/**
 * A server on loopback, closed when the test ends. A route, by path or `*`, is HTML, or `{ status, type, headers, body }`,
 * or a function of the request and the response that gives one of those, or gives nothing and answers by itself.
 */
export async function startSite(routes = {}) {
  const requests = [];
  const sockets = new Set();
  const server = createServer((incoming, response) => {
    const { pathname: path, searchParams } = new URL(`http://site${incoming.url}`);
    const { method, url, headers } = incoming;
    const request = { method, url, path, query: Object.fromEntries(searchParams), headers };
    requests.push(request);
    const route = routes[path] ?? routes['*'] ?? { status: 404, body: 'Not found' };
    const reply = typeof route === 'function' ? route(request, response) : route;
    if (reply === undefined) return;
    const given = typeof reply === 'string' ? { body: reply } : reply;
    const { status = 200, type = 'text/html; charset=utf-8', body = '' } = given;
    response.writeHead(status, { ...(type && { 'content-type': type }), ...given.headers }).end(body);
  });
  server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise((closed) => server.close(closed).closeAllConnections());
  onTestFinished(close);
  const { port } = server.address();
  const host = `127.0.0.1:${port}`;
  return { url: `http://${host}`, host, port, requests, close, openSockets: () => sockets.size };
}

export const redirectTo = (location, status = 302) => ({ status, headers: { location } });

export const json = (value, status = 200) => ({
  status,
  type: 'application/json',
  body: JSON.stringify(value),
});

/** `results` is a list of `{ url, title, content }`, or a function of the query that gives one. */
export function startSearxng(results = [], { formats = ['html', 'json'], unresponsive = [] } = {}) {
  return startSite({
    '/search': ({ query }) => {
      const { q, format = 'html', pageno = '1', language = 'all', time_range: range = '' } = query;
      if (!formats.includes(format)) return { status: 403, body: '<h1>Forbidden</h1>' };
      if (format === 'html') return '<html>Results</html>';
      if (!q) return json({ error: 'No query' }, 400);
      const isValid =
        /^[1-9]\d*$/.test(pageno) &&
        /^(auto|[a-z]{2,3}(-[a-zA-Z]{2})?)$/.test(language) &&
        /^(day|week|month|year|)$/.test(range);
      if (!isValid) return json({ error: 'Invalid value' }, 400);
      if (/(^|\s)!!/.test(q)) return redirectTo('/elsewhere');
      const found = typeof results === 'function' ? results(q) : results;
      return json({
        query: q,
        results: found.map((one) => ({ engine: 'duckduckgo', content: '', publishedDate: null, ...one })),
        answers: [{ answer: q }],
        corrections: [q],
        infoboxes: [],
        suggestions: [`${q} today`],
        unresponsive_engines: unresponsive,
      });
    },
  });
}

export const braveError = (status, code) => json({ type: 'ErrorResponse', error: { status, code } }, status);

/** `results` is a list of `{ url, title, description }`. */
export function startBrave(key, results = []) {
  return startSite({
    '/res/v1/web/search': ({ query, headers }) => {
      const { q = '', count = 20, offset = 0, freshness = 'pd', search_lang: language = 'en' } = query;
      if (headers['x-subscription-token'] !== key) return braveError(422, 'SUBSCRIPTION_TOKEN_INVALID');
      const isValid =
        ['application/json', '*/*'].includes(headers.accept) &&
        /^.{1,400}$/s.test(q) &&
        q.split(/\s+/).length <= 50 &&
        Number(count) <= 20 &&
        /^\d$/.test(offset) &&
        /^p[dwmy]$/.test(freshness) &&
        /^(en|en-gb|es|de|fr|jp|nb|pt-br|pt-pt|zh-hans|zh-hant)$/.test(language);
      if (!isValid) return braveError(422, 'VALIDATION');
      return json({
        type: 'search',
        query: { original: q },
        ...(results.length > 0 && { web: { results } }),
      });
    },
  });
}
