// 58 runs at once that each reach 150,000 tokens: as shipped, and in a heap as small as Node gives on a small machine.
import { withHub } from '../rig/hub.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { round } from '../rig/round.mjs';
import { STANDARD } from '../rig/workload.mjs';

const LOAD = { ...STANDARD, bytes: 30_000 };

const HEAPS = { 'as shipped': [], 'a heap of 256 MB': ['--max-old-space-size=256'] };

export async function measure(model) {
  const rows = {};
  for (const [name, execArgv] of Object.entries(HEAPS)) {
    await withHub(model, { execArgv }, (hub) => round(model, hub, LOAD)).then(
      ({ cpuMs, peakMb }) => Object.assign(rows, { [name]: { 'CPU ms/step': cpuMs, 'peak MB': peakMb } }),
      (error) => console.error(`${name}: ${error.message}`),
    );
  }
  printTable(rows);
  return [
    atMost(0, '58 runs of 150k tokens: failures', Object.keys(HEAPS).length - Object.keys(rows).length),
  ];
}
