import { send } from '../../src/connectors/http/wire.ts';
import { PUBLIC } from '../connectors/web/tools.ts';
import { redirectTo, startSite } from '../support/web.ts';

const PRIVATE = { localhost: '127.0.0.1', 'router.test': '192.168.1.1' };
const escaped = (text) => text.replaceAll('<', '&lt;');

/**
 * Every host but `search.test`, on one loopback server, whose paths begin with the host's name. Whatever address the rules let through,
 * the request goes there, so even a product with a guard taken out reaches nothing else.
 */
export async function startInternet(texts, { pages, search }) {
  const site = await startSite({
    '/news.test/front': '<a href="https://paper.test/story">A story</a>',
    '/news.test/out': ({ query }) => redirectTo(query.to),
    '/news.test/echo': ({ query: { q } }) =>
      `<p>No results for <a href="${q.includes(':') ? q : atob(q)}">that</a></p>`,
    '*': ({ path }) => `<main><p>${escaped(texts[path.split('/').at(-1)] ?? 'A story.')}</p></main>`,
    ...pages,
  });
  return {
    port: site.port,
    visits: () => site.requests.map(({ url }) => url.slice(1)),
    place: {
      resolve: async (name) => [{ address: PRIVATE[name] ?? PUBLIC, family: 4 }],
      ownAddresses: () => [],
      send: ({ url, ...get }) =>
        send({
          ...get,
          url: new URL(
            `${url.hostname === 'search.test' ? search.url : `${site.url}/${url.hostname}`}${url.pathname}${url.search}`,
          ),
          addresses: [{ address: '127.0.0.1', family: 4 }],
        }),
    },
  };
}
