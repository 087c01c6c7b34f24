import { randomInt } from 'node:crypto';
import { expect, test } from 'vitest';
import { expectTestedInEarnest } from './earnest.ts';
import { breachesOf, NO_BREACHES } from './invariants.ts';
import { faultsIn, killsIn, reportOf } from './report.ts';
import { playRound } from './round.ts';
import { longScript } from './scripts.ts';
import { seedOfTest } from './seed.ts';

/** `npm run chaos` sets it. */
const FAULTS = Number(process.env.ARNES_CHAOS_FAULTS ?? 0);

test.runIf(FAULTS > 0)(
  'round after round of faults, a tenth of them kills, nothing is lost, done twice or overspent',
  // Each wait within it has a bound of its own.
  { timeout: 0 },
  async () => {
    const seed = seedOfTest(randomInt(2 ** 31), `ARNES_CHAOS_FAULTS=${FAULTS} npm run chaos`);
    const rounds = [];
    console.log(`Seed ${seed}`);
    try {
      while (faultsIn(rounds).length < FAULTS || killsIn(rounds).length < FAULTS / 10) {
        rounds.push(await playRound(longScript(seed, rounds.length + 1)));
        console.log(
          `Round ${rounds.length}: ${faultsIn(rounds).length} faults so far, ${killsIn(rounds).length} of them kills`,
        );
        expect(breachesOf(rounds.at(-1))).toEqual(NO_BREACHES);
        expectTestedInEarnest(rounds.at(-1));
      }
    } finally {
      if (rounds.length > 0) console.log(`\n${reportOf(rounds)}\n`);
    }
  },
);
