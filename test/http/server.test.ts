import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Passes } from '../../app/http/passes.ts';
import { startHttp } from '../../app/http/server.ts';
import { joinFleet } from '../../app/runtime/join.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { bubblewrapEnv, whyNoBubblewrap } from '../support/bubblewrap.ts';
import { cliOf } from '../support/cli.ts';
import { calls, gate, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { logIn, send } from './client.ts';

async function takenPort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

const portOf = ({ url }) => Number(new URL(url).port);

test('`start` prints a link that opens every part, and curl can halt the fleet', async () => {
  const home = makeHome({ 'arnes.yaml': 'http: { port: 0 }' });
  const { seen } = cliOf(home).start(['start']);
  await expect.poll(() => seen.stdout).toMatch(/open +http:\/\/127\.0\.0\.1:\d+\/login\S+\n/);
  const link = new URL(/http:\S+/.exec(seen.stdout)[0]);
  const { Cookie } = await logIn(link);
  for (const path of ['/', '/metrics', '/queues/api/queues'])
    expect((await send(link.origin, path, { headers: { Cookie } })).status, path).toBe(200);

  // With no body, curl states no length.
  const token = home.read('data/token');
  const curl = connect(link.port, link.hostname);
  curl.write(
    `POST /api/halt HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nAuthorization: Bearer ${token}\r\n\r\n`,
  );
  expect(await text(curl)).toContain('{"halted":true}');
  expect(seen.stdout + seen.stderr).not.toContain(token);
});

test('a port that is taken stops the start if the owner chose it, and otherwise gives way to a free one', async () => {
  const port = await takenPort();
  const home = makeHome({ 'arnes.yaml': `http: { port: ${port} }` });
  await expect(startFleet(home)).rejects.toThrow(
    `Cannot serve HTTP on port ${port} of 127.0.0.1: the port is taken.`,
  );

  home.write('arnes.yaml', '');
  const { hub, setup, logged } = await startFleet(home);
  setup.settings.http.port = undefined;
  const moved = await startHttp(hub, new Passes('any token', Date.now), port);
  onTestFinished(() => moved.stop());
  expect((await send(moved.url, '/health')).status).toBe(200);
  expect(logged.map(({ msg }) => msg).join()).toContain(
    `Port ${port} is taken, so HTTP is on port ${moved.port}.`,
  );
});

test('the tree shows a crash and its restart, and a stop waits for no connection', async () => {
  const home = makeHome({
    'arnes.yaml': 'mcpServers: { notes: { command: /nonexistent, risk: { "*": green } } }',
  });
  const { hub, redis, request } = await startFleet(home);
  const all = (branch) => [branch, ...branch.children.flatMap(all)];
  const branch = (name) => all(hub.tree()).find((one) => one.name === name);
  expect(hub.tree()).toMatchObject({
    strategy: 'rest_for_one',
    children: [
      { name: 'the store', children: [{ name: 'private Redis', state: 'up', restarts: 0 }] },
      { name: 'the fleet', strategy: 'one_for_one' },
    ],
  });
  expect(['HTTP', 'worker', 'judge'].map((name) => branch(name).state)).toEqual(['up', 'up', 'up']);
  await expect
    .poll(() => branch('notes'))
    .toMatchObject({ state: 'down', detail: expect.stringContaining('nonexistent') });

  process.kill(Number(/process_id:(\d+)/.exec(await redis.info('server'))[1]), 'SIGKILL');
  await expect
    .poll(() => branch('private Redis'))
    .toMatchObject({ state: 'up', restarts: 1, detail: expect.any(String) });
  await expect.poll(async () => (await request('/health')).status).toBe(200);

  const stalled = connect(portOf(hub), '127.0.0.1').on('error', () => {});
  stalled.write(
    'POST /login HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n',
  );
  await once(stalled, 'data');
  await Promise.all([new Promise((resolve) => stalled.on('close', resolve)), hub.stop()]);
});

test("a worker's web tools keep away from the port that the hub took, and its token stays secret there", async () => {
  const home = makeHome({
    'arnes.yaml': 'concurrency: 1',
    'agents/busy.md': agentFile(),
    'agents/a.md': agentFile('tools: [web_fetch]\nhosts: [127.0.0.1]'),
  });
  const [begun, held] = [gate(), gate()];
  const script = ({ signal }) => {
    begun.open();
    return held.pass(signal);
  };
  const { hub, begin, run } = await startFleet(home, { script });
  await begin('busy');
  await begun.pass();

  const steps = [calls(['web_fetch', { url: `${hub.url}/health` }]), `It is ${home.read('data/token')}`];
  const joined = await joinFleet(
    await loadSetup(placeOf(home), { standIns: { scripted: scriptedModel(steps) } }),
  );
  onTestFinished(() => joined.stop());
  const worker = await joined.fleet.work();
  onTestFinished(() => worker.stop(Promise.resolve()));
  const trace = await run('a');
  expect(trace.steps[0].calls[0].result).toContain('is part of Arnés itself');
  expect(trace.run.output).toContain('It is [secret]');
});

test.skipIf(whyNoBubblewrap())(
  'a sandbox with the network finds the port, but has no token for it',
  async () => {
    const home = makeHome();
    home.write(
      'agents/a.md',
      agentFile(`tools: [sandbox_shell]\nnetwork: true\nfolders: [{ path: ${home.root} }]`),
    );
    const script = ({ step, task }) => (step === 0 ? calls(['sandbox_shell', { command: task }]) : 'Done.');
    const { hub, run } = await startFleet(home, { script, env: bubblewrapEnv });
    const get = `GET /metrics HTTP/1.0\\r\\nHost: localhost\\r\\nAuthorization: Bearer $(cat ${home.data}/token)\\r\\n\\r\\n`;
    const { steps } = await run(
      'a',
      `bash -c 'exec 3<>/dev/tcp/127.0.0.1/${portOf(hub)}; printf "${get}" >&3; head -1 <&3'`,
    );
    expect(steps[0].calls[0].result).toMatch(/401 Unauthorized/);
  },
);
