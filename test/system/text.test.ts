import fc from 'fast-check';
import { expect, test } from 'vitest';
import { oneLine, shorten } from '../../src/system/text.ts';

test('a line loses no words without a mark, however much white space stands between them', () => {
  const piece = fc.oneof(
    fc.constantFrom('a', 'word', '🎉', '\n'),
    fc.nat(300).map((length) => ' '.repeat(length)),
  );
  const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 20 }), (given, limit) => {
      expect(oneLine(given, limit)).toBe(shorten(given.replace(/\s+/g, ' ').trim(), limit));
    }),
    { seed: 1, numRuns: 500 },
  );
});
