import type { z } from 'zod';
import { apiUrl, bearerToken } from './api-fields.ts';
import { fields, isUnset, oneOrMany, text } from './fields.ts';

const ENDS_IN_ID = /(?:^|[/-])([\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12})\/?$/i;

/** The 32 digits that an id or a link names. In a link, `p` is a page opened over another; a view or a block is ignored. */
export function notionId(given: string): string | undefined {
  const [address = ''] = given
    .trim()
    .replace(/^[<{]+|[>}]{1,2}$/g, '')
    .split('#');
  const [path = '', query] = address.split('?');
  const found = ENDS_IN_ID.exec(new URLSearchParams(query).get('p') ?? '') ?? ENDS_IN_ID.exec(path);
  return found?.[1]?.replaceAll('-', '').toLowerCase();
}

const page = text
  .refine(
    (given) => isUnset(given) || notionId(given) !== undefined,
    'expected the id of a page or a database, or a link that ends in it, as "Copy link" gives',
  )
  .transform((given) => notionId(given) ?? given);

/** A mark holds for all that is under the page too. */
const pages = oneOrMany(page).default([]);

export const notionSettings = fields({
  token: bearerToken,
  /** What other people can read. Notion's API tells only what is published on the web. */
  shared: pages,
  /** What only the owner can read, though the pages above it are hidden from the integration. */
  private: pages,
  trusted: pages,
  publishable: pages,
  baseUrl: apiUrl.default('https://api.notion.com'),
});

export type NotionSettings = z.output<typeof notionSettings>;
