// Ten times the runs, and ten times the steps. A larger load spreads the cost of compiling, so each is compared with as many steps of the standard load.
import { withHub } from '../rig/hub.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { round } from '../rig/round.mjs';
import { medians, sum } from '../rig/usage.mjs';
import { STANDARD } from '../rig/workload.mjs';

const ALIKE = '58 runs, ten times over';

const LOADS = {
  [ALIKE]: { load: STANDARD, rounds: 10 },
  '580 runs': {
    load: { ...STANDARD, runs: 580 },
    settings: { concurrency: 580 },
    agent: { concurrency: 10 },
  },
  '200 steps': { load: { ...STANDARD, pages: 199 } },
};

const sample = (model, { load, rounds = 1, ...options }) =>
  withHub(model, options, async (hub) => {
    const played = [];
    while (played.length < rounds) played.push(await round(model, hub, load));
    const { peakMb, requestKb } = played.at(-1);
    return {
      'CPU ms/step': sum(played.map(({ cpuMs }) => cpuMs)) / rounds,
      'peak MB': peakMb,
      'KB/request': requestKb,
    };
  });

export async function measure(model, repeats) {
  const samples = Object.fromEntries(Object.keys(LOADS).map((name) => [name, []]));
  for (let repeat = 0; repeat < repeats; repeat++)
    for (const [name, load] of Object.entries(LOADS)) samples[name].push(await sample(model, load));
  const rows = Object.fromEntries(Object.entries(samples).map(([name, all]) => [name, medians(all)]));
  printTable(rows);
  const growth = (name, figure) => rows[name][figure] / rows[ALIKE][figure];
  return [
    atMost(1, 'CPU per step at 580 runs, over that at 58', growth('580 runs', 'CPU ms/step')),
    atMost(
      growth('200 steps', 'KB/request'),
      'CPU per step at 200 steps, over that at 21',
      growth('200 steps', 'CPU ms/step'),
    ),
  ];
}
