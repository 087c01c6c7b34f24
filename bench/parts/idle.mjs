// A hub with 58 scheduled agents and nothing due: when it is new, and when it has rested after the standard load.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { bytesIn } from '../rig/files.mjs';
import { withHub } from '../rig/hub.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { round } from '../rig/round.mjs';
import { familyOf, usageOf } from '../rig/usage.mjs';
import { STANDARD } from '../rig/workload.mjs';

const SETTLE_MS = 45_000;
const WATCH_MS = 120_000;
const TRACE_MS = 60_000;

async function watch({ pid }, home) {
  await sleep(SETTLE_MS);
  const [before, bytes] = [usageOf(pid), bytesIn(home.root)];
  await sleep(WATCH_MS);
  const after = usageOf(pid);
  return {
    MB: Math.max(before.residentMb, after.residentMb),
    '% of a core': ((after.cpuMs - before.cpuMs) / WATCH_MS) * 100,
    'MB appended an hour': ((bytesIn(home.root) - bytes) / 2 ** 20) * (3_600_000 / WATCH_MS),
  };
}

/** Tracing slows a process, so it has a time of its own. One task follows it, to show that a sync would be seen. */
async function syncsPerMinute(hub) {
  const pids = familyOf(hub.pid).flatMap((pid) => ['-p', pid]);
  const calls = 'trace=fsync,fdatasync,sync_file_range';
  const tracer = spawn('strace', ['-f', '-qq', '-ttt', '-e', calls, ...pids], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const output = text(tracer.stderr);
  const failure = await Promise.race([once(tracer, 'close').then(() => output, String), sleep(TRACE_MS)]);
  if (failure !== undefined) {
    console.error(`Counting syncs needs strace, and the right to attach it: ${failure}`);
    return Number.NaN;
  }
  const end = Date.now();
  await hub.work([{ report: 'control', pages: 0, bytes: 0 }]);
  tracer.kill();
  const times = [...(await output).matchAll(/(\d+\.\d+) \w*sync\w*\(/g)].map(([, seconds]) => seconds * 1000);
  if (!times.some((at) => at >= end)) throw new Error('strace did not see the syncs of a run');
  return times.filter((at) => at < end).length / (TRACE_MS / 60_000);
}

export const measure = (model) =>
  withHub(model, {}, async (hub, home) => {
    const fresh = await watch(hub, home);
    await round(model, hub, STANDARD);
    const rested = await watch(hub, home);
    printTable({ new: fresh, 'after the load': rested });
    const worse = (name) => Math.max(fresh[name], rested[name]);
    return [
      atMost(125, 'idle: MB', worse('MB')),
      atMost(0.5, 'idle: % of a core', worse('% of a core')),
      atMost(1, 'idle: MB appended an hour', worse('MB appended an hour')),
      atMost(2, 'idle: syncs a minute', await syncsPerMinute(hub)),
    ];
  });
