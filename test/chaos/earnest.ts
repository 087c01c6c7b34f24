import { expect } from 'vitest';
import { CAPS } from './fleet.ts';
import { accountsOf } from './invariants.ts';

/** A fleet that did nothing would break no invariant, so a round must also have put each of them to the test. */
export function expectTestedInEarnest(round) {
  const { tasks, runs, capsReached } = round;
  const done = ({ outcome }) => outcome === 'done';
  for (const [cap, capUsd] of Object.entries(CAPS)) {
    const billed = accountsOf(round).flatMap((account) => (account.cap === cap ? account.usd : []));
    expect(capsReached, 'the caps that refused a run').toContain(cap);
    expect(Math.max(...billed), `the most billed under the ${cap} cap`).toBeGreaterThan(capUsd / 2);
  }
  expect(tasks.flatMap(({ answers }) => answers).filter(done).length, 'tasks done').toBeGreaterThan(
    tasks.length / 2,
  );
  expect(runs.filter(({ dueAt }) => dueAt).some(done), 'some due time ran').toBe(true);
}
