/** In a run that is both untrusted and private, a stranger may be choosing where the owner's data goes. */

import { sourcesOf } from '../journal/labels.ts';
import type { RunState } from '../journal/run-state.ts';
import type { Outlet } from '../tools/caller.ts';
import { isFoundLink } from './links.ts';
import type { Named } from './named.ts';

function isExposed(run: RunState, { readsPrivate = false }: Outlet = {}): boolean {
  const sources = sourcesOf(run);
  return sources.untrusted.length > 0 && (readsPrivate || sources.private.length > 0);
}

/** The destinations that nobody has vouched for, or an empty list if they cannot be told. Undefined if the call cannot leak. */
export function strangersOf(outlet: Outlet, run: RunState, named: Named): string[] | undefined {
  if (!isExposed(run, outlet)) return undefined;
  const { destinations, links = [], isPlainGet } = outlet;
  if (!destinations) return [];
  const strangers = [
    ...destinations.filter((to) => !(isPlainGet && isFoundLink(to, run))),
    ...links.filter((link) => !isFoundLink(link, run)),
  ].filter((to) => !named.covers(to));
  return strangers.length > 0 ? strangers : undefined;
}

/** A named host may redirect wherever its query says, so a URL that the model composed must stay among named hosts. */
export function mayRedirect({ from, to }: { from: URL; to: URL }, run: RunState, named: Named): boolean {
  const saysNothing = from.pathname + from.search === '/' && named.hasHost(from.href);
  const isComposed = !saysNothing && !named.hasUrl(from.href) && !isFoundLink(from.href, run);
  return !isComposed || !isExposed(run) || named.covers(to.href);
}
