export const sum = (numbers: readonly number[]): number => numbers.reduce((total, one) => total + one, 0);

export const mean = (numbers: readonly number[]): number | null =>
  numbers.length > 0 ? sum(numbers) / numbers.length : null;

/** For each share, the least of the numbers that is at or above that share of them. */
export function quantiles(numbers: readonly number[], ...shares: number[]): (number | null)[] {
  const sorted = Float64Array.from(numbers).sort();
  return shares.map((share) => sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? null);
}

/**
 * By how many standard deviations `later` ranks above `earlier`, in Mann and Whitney's test with its correction for
 * ties. It assumes no shape, so it suits costs, scores from 1 to 5 and yes or no alike.
 */
export function rankShift(earlier: readonly number[], later: readonly number[]): number {
  const counts = new Map<number, { all: number; later: number }>();
  for (const [place, value] of [...earlier, ...later].entries()) {
    const count = counts.get(value) ?? { all: 0, later: 0 };
    counts.set(value, { all: count.all + 1, later: count.later + Number(place >= earlier.length) });
  }
  let [seen, ranks, ties] = [0, 0, 0];
  for (const [, count] of [...counts].toSorted(([a], [b]) => a - b)) {
    ranks += count.later * (seen + (count.all + 1) / 2);
    ties += count.all ** 3 - count.all;
    seen += count.all;
  }
  const variance = ((earlier.length * later.length) / 12) * (seen + 1 - ties / (seen * (seen - 1)));
  return variance > 0 ? (ranks - (later.length * (seen + 1)) / 2) / Math.sqrt(variance) : 0;
}
