import { onTestFailed } from 'vitest';

/** The test's seed. If the test fails, it prints the command that repeats it. */
export function seedOfTest(usual, command) {
  const seed = Number(process.env.ARNES_CHAOS_SEED || usual);
  if (!Number.isSafeInteger(seed)) throw new Error('ARNES_CHAOS_SEED must be a whole number');
  onTestFailed(() =>
    console.error(`Seed ${seed} failed. Repeat it with: ARNES_CHAOS_SEED=${seed} ${command}`),
  );
  return seed;
}
