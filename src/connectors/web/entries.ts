/** The one form in which a feed's items and a search's results are listed. */
import { z } from 'zod';

/** A field of an item: one that is missing or odd does not spoil the list. */
export const lenient = z.string().catch('');

export const MAX_TITLE = 200;
export const MAX_SUMMARY = 300;

export interface Entry {
  title: string;
  link?: string;
  date: string;
  summary: string;
}

export const listEntries = (entries: Entry[]): string =>
  entries
    .map(({ title, link, date, summary }) =>
      [`- ${title || '(no title)'}${date && ` (${date})`}`, link && `  <${link}>`, summary && `  ${summary}`]
        .filter(Boolean)
        .join('\n'),
    )
    .join('\n');
