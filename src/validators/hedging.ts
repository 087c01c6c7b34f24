import type { Step } from '../journal/run-state.ts';
import { sum } from '../system/numbers.ts';

/** Words of real doubt. "Seems" and "might" are left out: sound reasoning is full of them. */
const HEDGE = new RegExp(
  `(?<!\\p{L})(${[
    "not (entirely |quite |really )?(sure|certain|clear)|unsure|uncertain|unclear|confus(ed|ing)|(don|can)['’]?t (know|tell|understand)",
    'maybe|perhaps|possibly|i guess|i suppose|i wonder|hmm+|wait,|on second thoughts?|(i|that) (might|may|could) be wrong',
    'no (estoy|está|queda|me queda) (del todo |muy )?(segur[oa]|claro)|no (lo )?sé|no se (si|qu[eé]|c[oó]mo)|no entiendo|confundid[oa]|confus[oa]',
    'quiz[aá]s?|tal vez|a lo mejor|posiblemente|puede (ser )?que|supongo|espera,|pensándolo bien',
  ].join('|')})(?!\\p{L})`,
  'giu',
);

const WINDOW = 3;

/** Each of the last steps hedges, and more than those before. A model that always talks so is not getting worse. */
export function hedgingRises(steps: readonly Step[]): boolean {
  const counts = steps.slice(-2 * WINDOW).map(({ reply }) => reply.text.match(HEDGE)?.length ?? 0);
  const [before, recent] = [counts.slice(0, -WINDOW), counts.slice(-WINDOW)];
  if (recent.length < WINDOW || recent.includes(0) || sum(recent) < 5) return false;
  const [first = 0, second = 0, third = 0] = recent;
  const climbs = first <= second && second <= third && first < third;
  return climbs || (before.length > 0 && sum(recent) / WINDOW > (2 * sum(before)) / before.length);
}
