// How long `arnes start` and `arnes status` take, on a home that has done the standard load.
import { execFileSync } from 'node:child_process';
import { ENV } from '../rig/children.mjs';
import { ARNES, makeHome, startHub } from '../rig/hub.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { round } from '../rig/round.mjs';
import { medians } from '../rig/usage.mjs';
import { STANDARD } from '../rig/workload.mjs';

function timeStatus({ root }) {
  const began = performance.now();
  const output = execFileSync(process.execPath, [ARNES, 'status', '--home', root], {
    env: ENV,
    encoding: 'utf8',
  });
  if (!output.includes('reader-57')) throw new Error(`status printed: ${output}`);
  return (performance.now() - began) / 1000;
}

export async function measure(model, repeats) {
  const home = makeHome(model.url);
  try {
    const first = await startHub(home);
    await round(model, first, STANDARD).finally(first.stop);
    const samples = [];
    for (let repeat = 0; repeat < 2 * repeats - 1; repeat++) {
      const hub = await startHub(home);
      const status = timeStatus(home);
      await hub.stop();
      samples.push({ start: hub.readyMs / 1000, status, 'status with no hub': timeStatus(home) });
    }
    const seconds = medians(samples);
    printTable({ seconds });
    return [atMost(1.5, 'start to ready, s', seconds.start), atMost(0.5, 'arnes status, s', seconds.status)];
  } finally {
    home.remove();
  }
}
