/** The links that the harness took from a page, a feed or a search result. To fetch one sends nothing that the model composed. */
import { allCalls, type CallState, type RunState } from '../journal/fold.ts';
import { inheritedBy } from '../journal/labels.ts';
import { textsWithin } from '../system/text.ts';
import { unescaped } from './decodings.ts';
import { asRequested, urlsIn } from './places.ts';
import { squashed } from './wording.ts';

/** A call that has its result never changes, and its text may be a megabyte long. */
const remembered = new WeakMap<CallState, Set<string>>();

/** JSON has its links between escapes, and Markdown may have two side by side. */
export const linksIn = (text: string): string[] => [
  ...new Set(urlsIn(text.replace(/\\[nrt"]|\]\(/g, ' ')).flatMap((url) => asRequested(url) ?? [])),
];

export function isFoundLink(url: string, run: RunState): boolean {
  const link = asRequested(url);
  if (link === undefined) return false;
  if (inheritedBy(run).some(({ links }) => links.includes(link))) return true;
  const calls = allCalls(run);
  const first = calls.findIndex((call) => call.result?.givesLinks && linksOf(call).has(link));
  return first >= 0 && !isEcho(link, calls.slice(0, first + 1));
}

function linksOf(call: CallState): Set<string> {
  const links = remembered.get(call) ?? new Set(linksIn(call.result?.text ?? ''));
  remembered.set(call, links);
  return links;
}

/** A site that repeats what it was asked would otherwise vouch for a link of the model's own making. */
function isEcho(link: string, calls: CallState[]): boolean {
  const { host, pathname, search } = new URL(link);
  const wasFetched = textsWithin(calls.at(-1)?.args).some((text) => asRequested(text) === link);
  const isBare = pathname + search === '/' && host.replace(/^www\./, '').split('.').length <= 2;
  if (isBare || wasFetched) return false;
  const plainly = (text: string): string => squashed(unescaped(unescaped(text)));
  return calls.some(({ args }) =>
    plainly(textsWithin(args).join(' ')).includes(plainly(host + pathname + search)),
  );
}
