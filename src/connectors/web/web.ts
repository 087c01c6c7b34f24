/** Declares `web_fetch` and `web_search`. What they need is loaded by their first call. */
import { z } from 'zod';
import { defineBuiltIn } from '../../tools/built-in.ts';
import { toolError } from '../../tools/tool.ts';
import type { Connector } from '../connector.ts';
import type { WebPlace } from './place.ts';
import { searchInput } from './query.ts';
import { parseUrl } from './urls.ts';

const NO_SEARCH =
  'no search service is set; add `web: { search: { searxng: URL } }` or `web: { search: { brave: "${BRAVE_API_KEY}" } }` to arnes.yaml';

const webFetch = (place: WebPlace) =>
  defineBuiltIn({
    name: 'web_fetch',
    description:
      'Read a web page, a news feed, JSON or plain text at a URL. A page comes as text with its links. ' +
      'Does NOT search, run JavaScript, log in, send forms or read PDFs and images.',
    input: z.object({ url: z.string().describe('The whole address, beginning with https:// or http://') }),
    risk: 'green',
    timeout: '30s',
    publishable: true,
    givesLinks: true,
    hasOutlet: () => true,
    outlet: ({ url }) => ({ destinations: [url], isPlainGet: true }),
    dependency: ({ url }) => (typeof url === 'string' && parseUrl(url)?.host) || 'web_fetch',
    async run({ url }, { signal }, caller) {
      const { fetchPage } = await import('./fetch.ts');
      return fetchPage(url, { place, caller, signal });
    },
  });

function webSearch(place: WebPlace) {
  const { searxng, brave } = place.settings.web.search ?? {};
  const isSet = searxng !== undefined || brave !== undefined;
  return defineBuiltIn({
    name: 'web_search',
    description:
      'Search the web. Gives the title, link and a short extract of each result. Does NOT read the pages.',
    input: searchInput,
    risk: 'green',
    timeout: '30s',
    publishable: true,
    givesLinks: true,
    whyUnavailable: () => (isSet ? undefined : NO_SEARCH),
    async run(query, { signal }) {
      if (!isSet) throw toolError('failed', NO_SEARCH);
      const { search } = await import('./search.ts');
      return search(query, place, signal);
    },
  });
}

export const webConnector = (place: WebPlace): Connector => ({
  tools: [webFetch(place), webSearch(place)],
});
