/** The settings of the web tools. */
import { z } from 'zod';
import { fields, headers, secretUrl, text } from './fields.ts';

export const webSettings = fields({
  /** For each host, what is sent to it alone. */
  headers: z.record(z.string(), headers).default({}),
  search: fields({ searxng: secretUrl.optional(), brave: text.optional() }).optional(),
});

export type WebSettings = z.output<typeof webSettings>;
