// What the standard load appends under data/. It is too small to cause a rewrite of Redis's file; the soak counts those.
import { bytesIn } from '../rig/files.mjs';
import { withHub } from '../rig/hub.mjs';
import { atMost, printTable } from '../rig/report.mjs';
import { round } from '../rig/round.mjs';
import { STANDARD } from '../rig/workload.mjs';

export const measure = (model) =>
  withHub(model, {}, async (hub, { root }) => {
    const before = { all: bytesIn(root, 'data'), redis: bytesIn(root, 'data/redis') };
    const { newBytes, steps } = await round(model, hub, STANDARD);
    if (!/aof_rewrites:0\b/.test(await hub.redis.info('persistence')))
      throw new Error('Redis rewrote its file');
    const all = bytesIn(root, 'data') - before.all;
    const bytes = {
      'new text': newBytes,
      "Redis's file": bytesIn(root, 'data/redis') - before.redis,
      archive: bytesIn(root, 'data/runs'),
      'all of data/': all,
    };
    printTable(
      Object.fromEntries(
        Object.entries(bytes).map(([name, size]) => [name, { 'bytes a step': Math.round(size / steps) }]),
      ),
    );
    return [atMost(3, 'appended, over the new text', all / newBytes)];
  });
