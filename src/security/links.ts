/** The links that the harness took from a page, a feed or a search result. To fetch one sends nothing that the model composed. */
import { isIP } from 'node:net';
import { domainToUnicode } from 'node:url';
import { inheritedBy } from '../journal/labels.ts';
import { type CallState, errandsAndCalls, type RunState } from '../journal/run-state.ts';
import { textsWithin } from '../system/text.ts';
import { decodingsOf, unescaped } from './decodings.ts';
import { asProse, asRequested, destinationsIn, hostOf, urlsIn, urlsWithin } from './places.ts';
import { folded } from './wording.ts';

/** The two forms in which the web tools write a link. These are taken exactly, whatever stands round them. */
const WRITTEN = /(?<=<)https?:\/\/[^\s<>]+(?=>)|(?<=\]\()https?:\/\/[^\s()]+(?=\))/g;
const JSON_ESCAPES = /\\(?:\/|u[\da-f]{4}|[nrt"])/gi;

/** A call that has its result never changes, and its texts may be a megabyte long. */
function remembering(linksOf: (call: CallState) => string[]): (call: CallState) => Set<string> {
  const remembered = new WeakMap<CallState, Set<string>>();
  return (call) => {
    const links = remembered.get(call) ?? new Set(linksOf(call));
    remembered.set(call, links);
    return links;
  };
}

export function linksIn(text: string): string[] {
  const plain = text.replace(JSON_ESCAPES, (escape) =>
    escape === '\\/' ? '/' : escape === '\\"' ? ' ' : unescaped(escape),
  );
  const urls = [...(plain.match(WRITTEN) ?? []), ...urlsIn(asProse(plain))];
  return [...new Set(urls.flatMap((url) => asRequested(url) ?? []))];
}

const withoutScheme = (link: string): string => link.replace(/^\w+:\/\//, '');

const linksGivenBy = remembering(({ result }) => (result?.givesLinks ? linksIn(result.text) : []));

/** As a site would write them back, though with no scheme. A call that was refused has sent nothing. */
const linksSentBy = remembering(({ args, result }) => {
  if (result?.fault === 'denied' || result?.fault === 'declined') return [];
  const texts = textsWithin(args).flatMap((text) => [text, unescaped(text), unescaped(unescaped(text))]);
  return [...urlsWithin(texts), ...texts.flatMap(linksIn)]
    .flatMap((url) => asRequested(url) ?? [])
    .map(withoutScheme);
});

export function isFoundLink(url: string, run: RunState): boolean {
  const inherited = inheritedBy(run).flatMap(({ links }) => links);
  const link = asRequested(url);
  return link !== undefined && isFoundBy(errandsAndCalls(run), link, inherited);
}

/** A site that repeats what it was asked must not vouch for a link of the model's own making. */
function isFoundBy(calls: CallState[], link: string, inherited: string[]): boolean {
  if (inherited.includes(link)) return true;
  const first = calls.findIndex((call) => linksGivenBy(call).has(link));
  const giver = calls[first];
  if (!giver) return false;
  const page = typeof giver.args.url === 'string' ? asRequested(giver.args.url) : undefined;
  if (page === link) return true;
  const before = calls.slice(0, first);
  if ([...before, giver].some((call) => linksSentBy(call).has(withoutScheme(link)))) return false;
  return page === undefined || !asksAbout(page, link) || isFoundBy(before, page, inherited);
}

/** Whether the page's own address spells out where the link leads: its host, and each word of its path. */
function asksAbout(page: string, link: string): boolean {
  const { pathname, search } = new URL(page);
  if (pathname + search === '/') return false;
  const asked = folded(decodingsOf(pathname + search).join('|'))
    .replaceAll('。', '.')
    .replace(/\s/g, '');
  return destinationsIn([link, unescaped(link)]).some((place) => {
    const name = hostOf(place)?.name;
    if (name === undefined) return false;
    // An IP address has too many spellings to look for.
    const hosts = isIP(name.replace(/^\[|\]$/g, '')) ? [''] : [name, folded(domainToUnicode(name) || name)];
    const path = /^[^/?]*([^?&]*)/.exec(withoutScheme(unescaped(place)))?.[1] ?? '';
    const words = folded(path).match(/[\p{L}\p{N}]+/gu) ?? [];
    return hosts.some((host) => asked.includes(host)) && words.every((word) => asked.includes(word));
  });
}
