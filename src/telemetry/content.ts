/** Fits a prompt, a reply or a result into one attribute. JSON stays JSON, since receivers parse it. */
import { shorten } from '../system/text.ts';

export const MAX_CONTENT_CHARS = 16_384;

/** The lengths to which the texts inside a value are cut, one after another, until the whole fits. */
const CUTS = [MAX_CONTENT_CHARS, 8192, 4096, 2048, 1024, 512, 256];

const stringify = (value: unknown, rewrite: (text: string) => string): string =>
  JSON.stringify(value, (_key, part: unknown) => (typeof part === 'string' ? rewrite(part) : part));

/** Secrets go before anything is cut, or half of one would be left. Undefined if there is no way to make it fit. */
export function boundedText(value: unknown, redact: (text: string) => string): string | undefined {
  if (value === undefined) return undefined;
  if (typeof value === 'string') return shorten(redact(value), MAX_CONTENT_CHARS);

  const clean: unknown = JSON.parse(stringify(value, redact));
  let cut = '';
  for (const most of CUTS) {
    cut = stringify(clean, (text) => shorten(text, most));
    if (cut.length <= MAX_CONTENT_CHARS) return cut;
  }
  return Array.isArray(clean) ? latestOf(JSON.parse(cut) as unknown[]) : undefined;
}

/** As many of a list's last items as fit. */
function latestOf(items: unknown[]): string | undefined {
  let size = 1;
  const tooEarly = items.findLastIndex((item) => {
    size += JSON.stringify(item).length + 1;
    return size > MAX_CONTENT_CHARS;
  });
  return tooEarly + 1 < items.length ? JSON.stringify(items.slice(tooEarly + 1)) : undefined;
}
