/** `web_search`: picks the service, and lists what it found. */
import { messageOf, propertyOf } from '../../system/errors.ts';
import { askBrave } from './brave.ts';
import { listEntries, MAX_SUMMARY, MAX_TITLE } from './entries.ts';
import { plainText } from './markup.ts';
import type { WebPlace } from './place.ts';
import type { Query } from './query.ts';
import { askSearxng } from './searxng.ts';
import { asker, type Found } from './service.ts';
import { linkOf } from './urls.ts';

const MAX_RESULTS = 20;

export async function search(query: Query, place: WebPlace, signal: AbortSignal): Promise<string> {
  const { searxng, brave: key, braveUrl: base } = place.settings.web.search ?? {};
  const ask = asker(place, signal);
  const fromBrave = async (key: string) => listFound(await askBrave(query, { key, base }, ask), query);
  if (searxng === undefined) return fromBrave(key ?? '');
  try {
    return listFound(await askSearxng(query, searxng, ask), query);
  } catch (error) {
    if (key === undefined || signal.aborted || propertyOf(error, 'kind') === 'invalid') throw error;
    const list = await fromBrave(key).catch((second: unknown) => {
      signal.throwIfAborted();
      throw Object.assign(new Error(`${messageOf(error)} ${messageOf(second)}`), {
        kind: propertyOf(second, 'kind'),
      });
    });
    return `${list}\n\nBrave was asked instead of SearXNG. ${messageOf(error)}`;
  }
}

/** Every URL in a result counts as a link, so one that the model put into its query must not come back as one. */
function listFound(found: Found[], { query }: Query): string {
  const words = (html: string, limit: number): string =>
    plainText(html, limit)
      .replace(/\s?https?:\/\//gi, ' ')
      .trim();
  const entries = found
    .slice(0, MAX_RESULTS)
    .flatMap((one) => {
      const link = linkOf(one.url);
      return link && !query.includes(one.url) ? [{ ...one, link }] : [];
    })
    .map(({ title, link, date, extract }) => ({
      title: words(title, MAX_TITLE),
      link,
      date: /^\d{4}-\d\d-\d\d/.exec(date)?.[0] ?? '',
      summary: words(extract, MAX_SUMMARY),
    }));
  return listEntries(entries) || 'No results.';
}
