/** The filter on text that goes to an audience. It catches quotation, and cannot catch paraphrase. */
import type { RunState } from '../journal/run-state.ts';
import { shorten } from '../system/text.ts';
import { quotesIn } from './quotes.ts';
import { MIN_SECRET_LENGTH, REDACTED } from './redact.ts';
import { squashed, Wording } from './wording.ts';

const MAX_PUBLIC_CHARS = 1_000_000;

export function whyUnpublishable(
  text: string,
  run: RunState,
  secrets: ReadonlySet<string>,
  alreadyPublic?: string,
): string | undefined {
  if (text.length > MAX_PUBLIC_CHARS) return 'it is over the limit of 1,000,000 characters for public text';
  const wording = new Wording(text);
  const hasSecret = [...secrets]
    .map(squashed)
    .some((secret) => secret.length >= MIN_SECRET_LENGTH && wording.has(secret));
  if (hasSecret || text.includes(REDACTED)) return 'it carries a secret';

  const [quote] = quotesIn(text, run, alreadyPublic);
  return quote && `it quotes ${quote.source}, which is private: "${shorten(quote.text, 120)}"`;
}
