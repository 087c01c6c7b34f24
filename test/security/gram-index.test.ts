import fc from 'fast-check';
import { expect, test } from 'vitest';
import { GramIndex } from '../../src/security/gram-index.ts';

test('an index finds what a plain search finds, however the text repeats itself', () => {
  const letters = (maxLength) =>
    fc.string({ unit: fc.constantFrom(...'aaaab7ñ'.split('')), maxLength, size: 'max' });
  fc.assert(
    fc.property(
      letters(2000),
      fc.integer({ min: 1, max: 8 }),
      letters(12),
      fc.nat(),
      (text, gram, other, at) => {
        const index = new GramIndex(text, gram);
        const own = text.slice(at % (text.length + 1)).slice(0, 12);
        for (const wanted of [other, own, text.slice(0, 12), text.slice(-12), `${own}b`, `b${own}`])
          expect(index.has(wanted)).toBe(text.includes(wanted));
      },
    ),
    { seed: 7, numRuns: 300 },
  );
});
