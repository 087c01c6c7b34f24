/** The settings of the web tools. */
import { z } from 'zod';
import { fields, headers, oneOrMany, secretUrl, textLike } from './fields.ts';

const host = z
  .string()
  .refine(
    (given) =>
      /^([\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/iu.test(given) && URL.parse(`http://${given}`) !== null,
    'expected a host such as api.example.com or nas.local:8080, with no scheme, path or *',
  );

const search = fields({
  searxng: secretUrl.optional(),
  brave: textLike(/^[\x21-\x7e]*$/, 'expected an API key, such as "${BRAVE_API_KEY}"').optional(),
  braveUrl: secretUrl.optional(),
}).superRefine(({ brave, braveUrl }, context) => {
  if (braveUrl !== undefined && brave === undefined)
    context.addIssue({
      code: 'custom',
      path: ['braveUrl'],
      message: 'needs `brave`, the API key, beside it',
    });
});

export const webSettings = fields({
  /** For each host, what is sent to it alone. */
  headers: z.record(host, headers).default({}),
  /** Hosts whose pages are public, though they are at a private address or are sent headers. */
  publishable: oneOrMany(host).default([]),
  /** With both services, Brave is asked when SearXNG fails. */
  search: search.optional(),
});

export type WebSettings = z.output<typeof webSettings>;
