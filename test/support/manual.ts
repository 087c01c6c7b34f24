import { readFileSync } from 'node:fs';
import { ROOT } from './cli.ts';

export const pageOf = (path) => readFileSync(ROOT + path, 'utf8');

/** A page's blocks of code in one language. */
export const examplesIn = (path, language) =>
  [...pageOf(path).matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, block]) => block);

/** The rows of a page's tables, each by its columns' headings. */
export const rowsIn = (path) =>
  (pageOf(path).match(/^(\|.*\n)+/gm) ?? []).flatMap((table) => {
    const [headings, , ...rows] = table
      .trim()
      .split('\n')
      .map((line) =>
        line
          .split('|')
          .slice(1, -1)
          .map((cell) => cell.trim()),
      );
    return rows.map((cells) => Object.fromEntries(headings.map((heading, at) => [heading, cells[at]])));
  });
