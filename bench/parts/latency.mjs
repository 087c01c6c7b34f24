// From just before a task's XADD to the arrival of its first model request, on a hub that has nothing else to do.
import { setTimeout as sleep } from 'node:timers/promises';
import { AGENTS, withHub } from '../rig/hub.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { jobsOf } from '../rig/round.mjs';
import { median, percentile } from '../rig/usage.mjs';

const TASKS = 400;

/** Each twentieth task waits until the hub's upkeep has gone back to rest. */
const gapMsBefore = (index) => (index % 20 === 19 ? 3000 : 100);

export const measure = (model) =>
  withHub(model, {}, async (hub) => {
    const sent = new Map();
    const { arrivals } = await model.watch(async () => {
      for (const [index, job] of jobsOf({ runs: TASKS, pages: 0, bytes: 0 }).entries()) {
        await sleep(gapMsBefore(index));
        // This clock is the same in every process of a machine.
        sent.set(job.report, Number(process.hrtime.bigint()) / 1e6);
        await hub.enqueue(AGENTS[index % AGENTS.length], job);
        await hub.nextEnded();
      }
    });
    const waits = [...sent].map(([report, at]) => arrivals[report] - at);
    const ms = {
      median: median(waits),
      '99th percentile': percentile(waits, 0.99),
      'median after a rest': median(waits.filter((_, index) => gapMsBefore(index) > 1000)),
      'the very first': waits[0],
    };
    printTable({ ms });
    return [
      atMost(15, 'enqueue to request: median ms', ms.median),
      atMost(50, 'enqueue to request: 99th percentile ms', ms['99th percentile']),
    ];
  });
