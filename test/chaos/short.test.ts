import { expect, test } from 'vitest';
import { expectTestedInEarnest } from './earnest.ts';
import { breachesOf, NO_BREACHES } from './invariants.ts';
import { playRound } from './round.ts';
import { shortScript } from './scripts.ts';
import { seedOfTest } from './seed.ts';

test('under each kind of fault, nothing is lost, done twice or overspent', { timeout: 300_000 }, async () => {
  const round = await playRound(shortScript(seedOfTest(1, 'npm test -- chaos/short')));

  expect(breachesOf(round)).toEqual(NO_BREACHES);
  expectTestedInEarnest(round);
  expect([...new Set<string>(round.injected)].toSorted()).toEqual([
    'clock five years ahead',
    'clock hours ahead',
    'clock hours back',
    'clock set right',
    'kill Redis',
    'kill hub',
    'kill hub and workers',
    'kill worker',
    'provider 429',
    'provider 500',
    'provider hangs',
    'provider resets',
    'provider sends garbage',
    'tool finishes late',
    'tool hangs',
    'tool throws',
    'worker frozen, cut off',
  ]);
});
