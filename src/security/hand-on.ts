import type { Heritage } from '../journal/heritage.ts';
import { sourcesOf } from '../journal/labels.ts';
import type { RunState } from '../journal/run-state.ts';
import { isFoundLink, linksIn } from './links.ts';
import { quotesIn } from './quotes.ts';

/** What goes with a text that this run hands to another: the run's labels, and the text's private passages and found links. */
export function heritageOf(text: string, run: RunState): Heritage {
  return {
    ...sourcesOf(run),
    quotes: quotesIn(text, run),
    links: linksIn(text).filter((url) => isFoundLink(url, run)),
  };
}

/** The same without a search of all that the run has read, so it errs towards caution: a private run's whole text is a quotation. */
export function roughHeritageOf(text: string, run: RunState): Heritage {
  const sources = sourcesOf(run);
  const quotes = sources.private.length > 0 ? [{ source: `the output of ${run.admitted.agent}`, text }] : [];
  return { ...sources, quotes, links: [] };
}
