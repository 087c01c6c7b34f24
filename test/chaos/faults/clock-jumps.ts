import { until } from '../waiting.ts';

const HOUR = 3_600_000;

/** Either side of the three hours beyond which the scheduler stops waiting for a clock that was set back. */
export const JUMPS = {
  'hours ahead': (random) => random.between(HOUR, 6 * HOUR),
  'hours back': (random) => -random.between(HOUR, 6 * HOUR),
  'five years ahead': (random) => 5 * 365 * 24 * HOUR + random.between(0, HOUR),
};

/** The clock comes back to a little before where it left, so that due times which have run come round again. */
const REPLAYED_MS = 3000;

/** Has `meanwhile` happen on a wrong clock. */
export async function withClockAway(world, { name, byMs }, meanwhile) {
  const left = world.clock.now();
  await jump(world, left + byMs, `clock ${name}`);
  await meanwhile();
  await jump(world, left - REPLAYED_MS, 'clock set right');
}

/** A jump counts once the product is seen to live by it. */
async function jump({ clock, producer, injected }, to, fault) {
  const jumpedAt = performance.now();
  clock.set(to);
  const showsIt = ({ answer, answeredAt }) =>
    answeredAt > jumpedAt && Math.abs(Date.parse(answer.endedAt) - to) < HOUR / 2;
  await until(`a run ended by the new clock (${fault})`, () => producer.tasks.some(showsIt));
  injected.push(fault);
}
