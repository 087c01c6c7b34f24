/** What has changed in a watched text. */
import { runInNewContext } from 'node:vm';
import { compilePattern } from '../config/checks.ts';
import { parseJson } from '../system/text.ts';
import { toolError } from '../tools/tool.ts';

/** Matching and comparing hold up every run of the process, so each has this long. */
const MOST_MS = 1000;

/** JSON often comes on one line, and a difference by lines would then be all of it, twice. */
function laidOut(text: string): string {
  // Parsed numbers may lose digits, so the text is broken where it stands.
  const isJson = /^[[{][^\n]*$/.test(text.trim()) && parseJson(text) !== undefined;
  return isJson
    ? text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[,[{]/g, (part) => (part.length === 1 ? `${part}\n` : part))
    : text;
}

/** The text as it is compared and shown: without what `ignore` matches, and without spaces at the ends of lines. */
export function comparable(text: string, ignore: readonly string[] = []): string {
  // A pattern meets the lines that are shown. On one line of JSON, `.*` would take all that follows.
  let rest = laidOut(text.replace(/\r\n?/g, '\n'));
  for (const written of ignore) {
    const { source, flags } = compilePattern(written);
    const drop = (): string => rest.replace(new RegExp(source, `${flags.replace('m', '')}gm`), '');
    try {
      rest = String(runInNewContext('drop()', { drop }, { timeout: MOST_MS }));
    } catch {
      throw toolError('failed', `the pattern \`${written}\` under \`ignore\` takes too long on this text`);
    }
  }
  return rest
    .trim()
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}

/** The lines that go and come, marked - and +, among their neighbours. Undefined if there are too many to tell. */
export async function differenceOf(before: string, after: string): Promise<string | undefined> {
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', before && `${before}\n`, after && `${after}\n`, '', '', {
    context: 2,
    timeout: MOST_MS,
  });
  return patch?.hunks.map(({ lines }) => lines.join('\n')).join('\n…\n');
}
