import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSummary, summaryText } from '../../src/journal/summary.ts';

test('a summary is read back as it was written, also after a clock that went back, or with a cost in powers of ten', () => {
  const figure = fc.oneof(
    fc.integer(),
    fc.maxSafeNat(),
    fc.double({ min: 0, max: 1e22, noNaN: true }).map(Math.abs),
  );
  const tool = fc.record({
    tool: fc.constantFrom('look', '(unknown)', 'notes__search-2'),
    errors: fc.nat(),
    latenciesMs: fc.array(figure, { minLength: 1 }),
  });
  const summaries = fc.record({
    runId: fc.constant('r'),
    agent: fc.constant('año'),
    admittedAt: fc.nat(),
    endedAt: fc.nat(),
    isResearcher: fc.constant(false),
    version: fc.constantFrom(undefined, '0a1b2c3d.111111.222222'),
    outcome: fc.constantFrom('done', 'missed'),
    steps: fc.nat(),
    costUsd: figure,
    workedMs: figure,
    tokensIn: figure,
    tokensOut: figure,
    tools: fc.array(tool),
  });

  fc.assert(
    fc.property(summaries, (summary) => {
      expect(readSummary(summaryText(summary), summary)).toEqual(summary);
    }),
    { seed: 6 },
  );
});
