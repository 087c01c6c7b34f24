import { getEventListeners } from 'node:events';
import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadSetup } from '../../app/runtime/setup.ts';
import { keys } from '../../src/store/keys.ts';
import { cliHome } from '../support/cli-home.ts';
import { calls, faults, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { outsideRedis, serverPid } from '../support/redis.ts';
import { sized } from '../support/scale.ts';

test('while Redis is down for 10 s in mid-run no effect starts, and then the run goes on', async () => {
  const home = makeHome({ 'tools/ledger.mjs': LEDGER_TOOLS, 'agents/a.md': agentFile('tools: [send]') });
  const outage = gate();
  let pid;
  const script = ({ step }) => {
    if (step === 1 && pid) outage.open(process.kill(pid, 'SIGSTOP'));
    return step < 2 ? calls(['send', { what: step }]) : 'Done.';
  };
  const fleet = await startFleet(home, { script });
  pid = await serverPid(fleet.redis);
  const running = fleet.run('a');

  await outage.pass();
  await sleep(10_000);
  const during = home.lines('ledger');
  process.kill(pid, 'SIGKILL');
  pid = undefined;

  expect([during, (await running).run.outcome, home.lines('ledger')]).toEqual([
    ['send 0'],
    'done',
    ['send 0', 'send 1'],
  ]);
});

test("a worker whose event loop is blocked past its job's lock acts no more, and says how its write ended", async () => {
  const blocking = `import { appendFileSync, existsSync } from 'node:fs';
    export default { name: 'block', description: 'D.', input: {}, risk: 'yellow', timeout: '10m', run() {
      appendFileSync(new URL('../ledger', import.meta.url), 'block\\n');
      while (!existsSync(new URL('../go', import.meta.url))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
      return 'went through'; } };`;
  const script = ({ step }) =>
    [calls(['block'], ['send', { what: 'stale' }]), calls(['send', { what: 'fresh' }]), 'Done.'][step];
  const fleet = await cliHome(script, {
    settings: { redis: (await outsideRedis()).url },
    files: { 'tools/block.mjs': blocking },
  });
  await fleet.serve('worker');
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  await expect.poll(() => fleet.home.lines('ledger')).toEqual(['block']);

  await fleet.serve();
  await expect.poll(() => fleet.home.lines('ledger')).toHaveLength(2);
  expect(faults(await fleet.traceWhenEnded(runId))).toEqual(['block unknown', 'send interrupted', 'send ok']);
  fleet.home.write('go', '');

  await expect
    .poll(async () => (await fleet.json('trace', runId)).events.at(-1).detail)
    .toMatch(/block succeeded.*went through/);
  expect(fleet.home.lines('ledger')).toEqual(['block', 'send fresh']);
});

test('thousands of runs leave the heap, listeners, timers, descriptors and Redis as they found them', {
  timeout: 400_000,
}, async () => {
  const agents = Array.from({ length: 50 }, (_, n) => `agent-${n}`);
  const home = makeHome({
    'arnes.yaml': stringify({
      redis: (await outsideRedis()).url,
      defaults: { tools: ['t'], limits: { timeout: '1h' } },
    }),
    'tools/t.mjs': `export default { name: 't', description: 'D.', input: {}, risk: 'yellow', timeout: '1h', run: () => 'ok' };`,
    ...Object.fromEntries(agents.map((name) => [`agents/${name}.md`, agentFile('concurrency: 20')])),
  });
  const fleet = await startFleet(home, { script: [calls(['t']), 'Done.'] });
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const work = async (thousands) => {
    for (let round = 0; round < thousands; round++) {
      await Promise.all(Array.from({ length: 1000 }, (_, n) => fleet.enqueue(agents[n % agents.length])));
      await expect.poll(() => fleet.redis.zcard(keys.held)).toBe(0);
    }
    await fleet.allTold();
    await expect
      .poll(() => fleet.logged.filter(({ msg }) => msg === 'run done').length)
      .toBe(thousands * 1000);
    fleet.logged.length = 0;
  };
  const measure = async () => {
    collect();
    return {
      heap: process.memoryUsage().heapUsed,
      timers: process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length,
      listeners: fleet.redis.eventNames().reduce((sum, name) => sum + fleet.redis.listenerCount(name), 0),
      descriptors: readdirSync('/proc/self/fd').length,
      keys: await fleet.redis.dbsize(),
    };
  };

  const [warming, measured] = sized([2, 2], [3, 7]);
  await work(warming);
  const early = await measure();
  await work(measured);

  // Under a kilobyte a run, where one actor takes several. The last jobs may still be closing, and a leak outlasts the poll.
  const allowed = {
    heap: measured * 1000 * sized(1000, 500),
    timers: 10,
    listeners: 10,
    descriptors: 10,
    keys: 10,
  };
  const grown = async () =>
    Object.entries(await measure()).filter(([name, late]) => late - early[name] >= allowed[name]);
  await expect.poll(grown, { interval: 500 }).toEqual([]);
});

test('many requests under one abort signal leave no listener on it', async () => {
  const provider = await startProvider(() => (provider.requests.pop(), 'Done.'));
  const { models } = await loadSetup(
    placeOf(makeHome({ 'arnes.yaml': stringify({ models: { m: provider.model() } }) })),
  );
  const { signal } = new AbortController();
  const request = { system: 'S.', tools: [], turns: [{ role: 'user', text: 'Go.' }] };
  const ask = async () => {
    for (let sent = 0; sent < sized(200, 1000); sent++)
      expect((await models.get('m').complete(request, signal)).ok).toBe(true);
  };
  await Promise.all(Array.from({ length: 5 }, ask));
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});
