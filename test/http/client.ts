import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Unlike `fetch`, it sends any Host and any path as they are given. A body that is a list goes in chunks. */
export async function send(url, path, { body, ...options } = {}) {
  const sent = request(url, { path, agent: false, ...options });
  for (const chunk of Array.isArray(body) ? body : []) sent.write(chunk);
  const [response] = await once(sent.end(Array.isArray(body) ? undefined : body), 'response');
  // A server that has refused a body may hang up before all of it is sent.
  sent.on('error', () => {});
  return { status: response.statusCode, headers: response.headers, text: await text(response) };
}

/** What a browser holds after it has opened the link. */
export async function logIn(link) {
  const response = await fetch(link);
  const cookie = response.headers.get('Set-Cookie');
  return { cookie, Cookie: cookie.split(';')[0], key: /data-key="(\w+)"/.exec(await response.text())[1] };
}
