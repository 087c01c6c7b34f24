import { z } from 'zod';
import { propertyOf } from '../../system/errors.ts';
import { toolError } from '../../tools/tool.ts';
import { lenient } from './entries.ts';
import type { Query } from './query.ts';
import { type Ask, endpoint, type Found, unexpected } from './service.ts';

const MAX_WORDS = 50;
const FRESHNESS = { day: 'pd', week: 'pw', month: 'pm', year: 'py' };

/** Where Brave's code for a language is not its first two letters. */
const LANGUAGES: Record<string, string> = {
  'en-GB': 'en-gb',
  ja: 'jp',
  no: 'nb',
  pt: 'pt-pt',
  'pt-BR': 'pt-br',
  zh: 'zh-hans',
  'zh-HK': 'zh-hant',
  'zh-TW': 'zh-hant',
};

const result = z.object({ url: lenient, title: lenient, description: lenient, page_age: lenient });
const reply = z.object({ type: z.literal('search'), web: z.object({ results: z.array(result) }).nullish() });

const braveLanguage = (code: string): string =>
  LANGUAGES[code] ?? LANGUAGES[code.slice(0, 2)] ?? code.slice(0, 2);

export async function askBrave(
  { query, page = 1, language, recency }: Query,
  { key, base = 'https://api.search.brave.com' }: { key: string; base?: string },
  ask: Ask,
): Promise<Found[]> {
  if (query.split(/\s+/).length > MAX_WORDS)
    throw toolError('invalid', `Brave takes a query of up to ${MAX_WORDS} words.`);
  const url = endpoint(base, '/res/v1/web/search', {
    q: query,
    count: 10,
    offset: page - 1,
    search_lang: language && braveLanguage(language),
    freshness: recency && FRESHNESS[recency],
  });
  const { status, json } = await ask({ service: 'Brave', url, headers: { 'x-subscription-token': key } });
  const said = status === 200 ? reply.safeParse(json).data : undefined;
  if (!said) throw failureOf(status, propertyOf(propertyOf(json, 'error'), 'code'));
  return (said.web?.results ?? []).map(({ url, title, description, page_age }) => ({
    url,
    title,
    extract: description,
    date: page_age,
  }));
}

/** A wrong key and a wrong parameter are both 422, and a busy second and a spent month are both 429. */
function failureOf(status: number, code: unknown): Error {
  if (status === 401 || status === 403 || code === 'SUBSCRIPTION_TOKEN_INVALID')
    return toolError(
      'failed',
      `Brave refused the API key (HTTP ${status}). Check \`web.search.brave\` in arnes.yaml.`,
    );
  if (status === 402 || code === 'QUOTA_LIMITED')
    return toolError('failed', `The quota of the Brave plan is used up (HTTP ${status}).`);
  if (status === 429) return toolError('transient', 'Brave was asked too often (HTTP 429).');
  if (status === 422) return toolError('invalid', 'Brave refused the query or its language (HTTP 422).');
  return unexpected('Brave', status, 'braveUrl');
}
