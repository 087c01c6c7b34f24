/**
 * What happens in a round, as data drawn from the seed. Each step arms some faults of models and tools, waits a little,
 * and then does its `act`, perhaps on a wrong clock.
 */
import { JUMPS } from './faults/clock-jumps.ts';
import { freezeWorker } from './faults/freeze.ts';
import {
  killEverything,
  killHub,
  killRedis,
  killWorker,
  killWorkerThenRedis,
  MOMENTS,
} from './faults/kills.ts';
import { spree } from './faults/spree.ts';
import { clerksOf, SPENDERS, UNLUCKY } from './fleet.ts';
import { randomOf } from './random.ts';
import { until } from './waiting.ts';
import { MODEL_FAULTS } from './world/model-server.ts';
import { TOOL_FAULTS } from './world/tool-desk.ts';

const CALL_FAULTS = Object.keys({ ...MODEL_FAULTS, ...TOOL_FAULTS });

/** Enough to open the breakers of both models, so that a run is parked. */
const OUTAGE = ['primary', 'fallback'].flatMap((model) =>
  Array(3).fill({ fault: 'provider 500', target: `${UNLUCKY}-${model}` }),
);

const times = (count, step) => Array(count).fill(step);

const jumpOf = (random, name) => ({ name, byMs: JUMPS[name](random) });

/** A primary model gets enough faults for its breaker to open now and then. A fallback gets too few, so work goes on. */
function callFaultsOf(random, clerk) {
  const draw = (count, faults, target) =>
    Array.from({ length: count }, () => ({
      fault: random.pick(Object.keys(faults)),
      target,
      variant: random.between(0, 3),
    }));
  return [
    ...draw(4, MODEL_FAULTS, `${clerk}-primary`),
    ...draw(1, MODEL_FAULTS, `${clerk}-fallback`),
    ...['look', 'save', 'send'].flatMap((verb) =>
      draw(random.between(1, 3), TOOL_FAULTS, `${clerk}_${verb}`),
    ),
  ];
}

/** Fills in what a step leaves to chance. A spender's task goes with some, so that dear calls are cut off too. */
const completed = (random, step) => ({
  armed: [],
  spender: random.pick([SPENDERS.run.name, SPENDERS.agent.name, undefined]),
  pauseMs: random.between(0, 200),
  moment: random.pick(Object.keys(MOMENTS)),
  gapMs: random.between(0, 2000),
  ...step,
});

/** One round of the long run, numbered from 1. */
export function longScript(seed, round) {
  const random = randomOf(seed, round);
  const clerks = clerksOf(20);
  const acts = random.shuffled([
    ...times(3, { act: killWorker }),
    ...times(4, { act: killHub }),
    ...times(6, { act: killRedis }),
    ...times(3, { act: killWorkerThenRedis }),
    { act: killEverything, downMs: round === 1 ? 16_000 : 0 },
    { act: freezeWorker, cutOff: true },
    { act: freezeWorker, cutOff: round !== 2 },
  ]);
  // A second date doubles the allowance, so every other round keeps to one, and holds the daily caps to the cent.
  const away = ['hours ahead', 'hours back', ...(round % 2 === 0 ? ['five years ahead'] : [])];
  const jumps = random.shuffled(acts.map((_, index) => away[index] && jumpOf(random, away[index])));
  const faults = random.shuffled(clerks.flatMap((clerk) => callFaultsOf(random, clerk)));
  const steps = acts.map((act, index) => {
    const armed = [
      ...faults.filter((_, place) => place % acts.length === index),
      ...(index === 0 ? OUTAGE : []),
    ];
    return completed(random, { ...act, armed, jump: jumps[index] });
  });
  return { seed, clerks, steps: [...steps, { act: spree }] };
}

/** Each kind of fault once, but for the two that take over 15 s. */
export function shortScript(seed) {
  const random = randomOf(seed);
  const clerks = clerksOf(CALL_FAULTS.length);
  const armed = random.shuffled(CALL_FAULTS).map((fault, index) => ({
    fault,
    target: fault in MODEL_FAULTS ? `${clerks[index]}-primary` : `${clerks[index]}_send`,
    variant: 1,
  }));
  // No process is killed until these have struck, since a kill could take the place of one.
  const strike = ({ injected }) =>
    until('each fault of a call had struck', () => CALL_FAULTS.every((fault) => injected.includes(fault)));
  const steps = [
    { act: strike, armed: [...armed, ...OUTAGE] },
    ...random.shuffled([
      { act: killWorker, moment: 'after a write' },
      { act: killHub, jump: jumpOf(random, 'hours back') },
      { act: killEverything },
      { act: freezeWorker, cutOff: true },
      { act: killRedis, jump: jumpOf(random, 'hours ahead') },
    ]),
    // Before the second date, so that the daily caps are held to the cent.
    { act: spree },
    { act: killRedis, jump: jumpOf(random, 'five years ahead') },
  ];
  return { seed, clerks, steps: steps.map((step) => completed(random, step)) };
}

/** One fault, again and again. Whether it does harm is a race: a woken worker may first find that it has lost its lock. */
export const scriptOfOnly = (seed, step) => ({ seed, clerks: clerksOf(3), steps: times(6, step) });
