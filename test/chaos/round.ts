import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../support/cli.ts';
import { withClockAway } from './faults/clock-jumps.ts';
import { endSchedules, UNLUCKY } from './fleet.ts';
import { eventually } from './waiting.ts';
import { startWorld } from './world/world.ts';

/** Plays a script on a fresh home, and gives the world as its last step left it. */
export async function playScript(script, product = ROOT) {
  const world = await startWorld(script, product);
  world.producer.feed([...script.clerks, UNLUCKY]);
  for (const step of script.steps) await play(world, step);
  return world;
}

/** Plays a script, lets the fleet finish its work, and gives the evidence. */
export async function playRound(script) {
  const world = await playScript(script);
  const { processes, producer, bill, injected, recoveries, capsReached } = world;
  const runs = await drain(world);
  const tasks = await producer.withAnswers();
  producer.close();
  await processes.stop();
  const { crashes } = processes;
  return { tasks, runs, effects: world.effects(), bill, crashes, injected, recoveries, capsReached };
}

async function play(world, step) {
  const { act, armed = [], spender, pauseMs = 0, jump } = step;
  world.calls.arm(armed);
  if (spender) await world.producer.submit(spender);
  await sleep(pauseMs);
  await (jump ? withClockAway(world, jump, () => act(world, step)) : act(world, step));
}

/** Gives what `arnes runs` lists at the end. What never ends is left for the invariants to name. */
async function drain({ home, calls, producer, processes }) {
  calls.disarm();
  producer.feed([]);
  endSchedules(home);
  await eventually(() => producer.unanswered().length === 0);
  let runs;
  await eventually(async () => {
    runs = await processes.listRuns();
    return runs.every(({ state }) => state === 'ended');
  });
  return runs;
}
