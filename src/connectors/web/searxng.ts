import { z } from 'zod';
import { oneLine } from '../../system/text.ts';
import { toolError } from '../../tools/tool.ts';
import { lenient } from './entries.ts';
import { escapeTags } from './markup.ts';
import type { Query } from './query.ts';
import { type Ask, endpoint, type Found, unexpected } from './service.ts';

// Its answers, suggestions and corrections are not read: they are made from the query.
const reply = z.object({
  results: z.array(z.object({ url: lenient, title: lenient, content: lenient, publishedDate: lenient })),
  unresponsive_engines: z.array(z.array(lenient)).catch([]),
});

/**
 * SearXNG takes a word that begins with `!` (once also `?`) as the engine or site to ask, `:es` as a language and
 * `<100` as a timeout. It splits words at some control characters too.
 */
const withoutCommands = (query: string): string =>
  query
    .split(/[\s\p{Cc}]+/u)
    .map((word) => word.replace(/^[!?]+/, ''))
    .map((word) => word.replace(/^(<(?=\d+$)|:(?=[\w-]+$))/, '$1 '))
    .filter(Boolean)
    .join(' ');

export async function askSearxng(
  { query, page, language, recency }: Query,
  base: string,
  ask: Ask,
): Promise<Found[]> {
  const q = withoutCommands(query);
  if (q === '') throw toolError('invalid', 'The query has no words.');
  const url = endpoint(base, '/search', { q, format: 'json', pageno: page, language, time_range: recency });
  const { status, json } = await ask({ service: 'SearXNG', url });
  if (status === 403)
    throw toolError(
      'failed',
      'SearXNG refuses to answer in JSON (HTTP 403). Add `json` to `search.formats` in its settings.yml.',
    );
  if (status === 429)
    throw toolError(
      'transient',
      "SearXNG's limiter refused the search (HTTP 429). If it always does, set `server.limiter: false` in its settings.yml.",
    );
  const said = status === 200 ? reply.safeParse(json).data : undefined;
  if (!said) throw unexpected('SearXNG', status, 'searxng');

  const { results, unresponsive_engines: silent } = said;
  if (results.length === 0 && silent.length > 0) {
    const engines = oneLine(silent.map((engine) => engine.join(': ')).join('; '), 300);
    throw toolError('transient', `SearXNG has no results, and these engines did not answer: ${engines}.`);
  }
  return results.map(({ url, title, content, publishedDate }) => ({
    url,
    title: escapeTags(title),
    extract: escapeTags(content),
    date: publishedDate,
  }));
}
