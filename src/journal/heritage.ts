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
