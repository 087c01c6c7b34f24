import { z } from 'zod';

/** What a text carries with it when a run hands it on: to its thread, to a researcher, or back from one. */
export const heritage = z.object({
  /** The sources behind the run that gave it each label, such as a tool's name. */
  untrusted: z.array(z.string()),
  private: z.array(z.string()),
  /** The passages of private sources that stand in the text. */
  quotes: z.array(z.object({ source: z.string(), text: z.string() })),
  /** Those of its links that the harness took from a page, a feed or a search result. */
  links: z.array(z.string()),
});

export type Heritage = z.infer<typeof heritage>;

export const sourcesByLabel = heritage.pick({ untrusted: true, private: true });

export type Sources = z.infer<typeof sourcesByLabel>;

/** Beyond this many, sources are named without their arguments. None is ever dropped. */
const MOST_DETAILED = 20;

/** A source is a name, which may be followed by a call's arguments. */
export function distinctSources(sources: readonly string[]): string[] {
  const distinct = [...new Set(sources)];
  const earlier = distinct.slice(0, -MOST_DETAILED).map((source) => source.replace(/ \{.*/s, ''));
  return [...new Set([...earlier, ...distinct.slice(-MOST_DETAILED)])];
}

export const joined = (all: readonly Heritage[]): Heritage => ({
  untrusted: distinctSources(all.flatMap(({ untrusted }) => untrusted)),
  private: distinctSources(all.flatMap((one) => one.private)),
  quotes: [...new Map(all.flatMap(({ quotes }) => quotes).map((quote) => [quote.text, quote])).values()],
  links: [...new Set(all.flatMap(({ links }) => links))],
});
