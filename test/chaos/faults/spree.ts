import { CAPS, SPENDERS } from '../fleet.ts';
import { eventually } from '../waiting.ts';

/** Enough at once to race for the last cents, on all the workers. */
const RACERS = { run: 1, agent: 4, fleet: 8 };

/** A spender's task bills about $0.50. Waves beyond twice what the cap can pay for would only go on for ever. */
const wavesFor = (cap, days) => Math.ceil((2 * days * CAPS[cap]) / (0.5 * RACERS[cap]));

/** Spends until the caps refuse, and notes those that did. The fleet's goes last, or it would hide the others. */
export async function spree(world) {
  await Promise.all([exhaust(world, 'run'), exhaust(world, 'agent')]);
  await exhaust(world, 'fleet');
}

async function exhaust({ producer, clock, capsReached }, cap) {
  for (let wave = 0; wave < wavesFor(cap, clock.datesVisited()); wave++) {
    const tasks = await Promise.all(
      Array.from({ length: RACERS[cap] }, () => producer.submit(SPENDERS[cap].name)),
    );
    await eventually(() => tasks.every(({ accepted, answer }) => answer || !accepted));
    if (tasks.some(({ answer }) => answer?.reason === 'budget')) return void capsReached.push(cap);
  }
}
