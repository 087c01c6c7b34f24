import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cliOf, isAlive } from '../support/cli.ts';
import { cliHome } from '../support/cli-home.ts';
import { calls } from '../support/fleet.ts';
import { makeHome } from '../support/home.ts';
import { NEVER } from '../support/provider/server.ts';
import { clientOf, outsideRedis, serverPid } from '../support/redis.ts';

const command = (script, risk) => ({
  description: 'A script.',
  run: ['sh', '-c', script],
  cwd: '.',
  risk,
  timeout: '10m',
});

test('kill -9 while the model thinks: the run ends at the next start, repeats nothing, and no Redis is orphaned', async () => {
  const fleet = await cliHome([calls(['send', { what: 'one' }]), calls(['look']), NEVER, 'Done.']);
  const first = await fleet.serve();
  const redis = await clientOf(first.ready.redis);
  const firstRedis = await serverPid(redis);
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  await expect.poll(() => fleet.provider.requests).toHaveLength(3);

  await first.kill('SIGKILL');
  const second = await fleet.serve();
  const { run, events } = await fleet.traceWhenEnded(runId);

  expect(run).toMatchObject({ outcome: 'done', steps: 3 });
  expect(events.map(({ type }) => type)).toContain('resumed');
  expect(fleet.provider.requests.map(({ step }) => step)).toEqual([0, 1, 2, 2]);
  expect(fleet.home.lines('ledger')).toEqual(['send one', 'look']);
  const secondRedis = await serverPid(redis);
  expect((await second.kill('SIGTERM')).code).toBe(0);
  expect([firstRedis, secondRedis].map(isAlive)).toEqual([false, false]);
});

test('kill -9 in the middle of a write: its command and the Redis die too, and the write is unknown and not repeated', async () => {
  const settings = { commands: { slow: command('echo $$ >> pids; sleep 600', 'yellow') } };
  const fleet = await cliHome([calls(['slow']), calls(['slow']), 'It worked!'], { settings });
  const hub = await fleet.serve();
  const redisPid = await serverPid(await clientOf(hub.ready.redis));
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  await expect.poll(() => fleet.home.lines('pids')).toHaveLength(1);
  // A command can run before the hub has finished starting it. A hub that answers has finished.
  expect((await fleet.arnes('start')).stderr).toContain('already running');

  await hub.kill('SIGKILL');
  await expect.poll(() => [redisPid, ...fleet.home.lines('pids')].map(isAlive)).toEqual([false, false]);
  await fleet.serve();
  const { run, steps } = await fleet.traceWhenEnded(runId);

  expect(steps.flatMap((step) => step.calls.map(({ fault }) => fault))).toEqual(['unknown', 'denied']);
  expect(run).toMatchObject({
    outcome: 'partial',
    reason: 'unknown_effect',
    output: expect.stringMatching(/slow.*outcome is unknown/),
  });
  expect(fleet.home.lines('pids')).toHaveLength(1);
});

test('a read that kills the hub each time is given up on', async () => {
  const settings = { commands: { poison: command('echo again >> kills; kill -9 $PPID', 'green') } };
  const fleet = await cliHome([calls(['poison'])], { settings });
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  for (let crash = 0; crash < 6; crash++) await fleet.start(['start']).ended;

  await fleet.serve();
  expect((await fleet.traceWhenEnded(runId)).run).toMatchObject({
    outcome: 'failed',
    reason: 'resume_limit',
    detail: expect.stringContaining('poison'),
  });
  expect(fleet.home.lines('kills')).toHaveLength(6);
});

test('a write that kills the hub each time is not run again on resume', async () => {
  const settings = { commands: { poison: command('echo again >> kills; kill -9 $PPID', 'yellow') } };
  const fleet = await cliHome([calls(['poison']), calls(['poison']), 'Done.'], { settings });
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  await fleet.start(['start']).ended;

  await fleet.serve();
  expect((await fleet.traceWhenEnded(runId)).run.reason).toBe('unknown_effect');
  expect(fleet.home.lines('kills')).toHaveLength(1);
});

test("a killed worker's run is taken over by another", async () => {
  const fleet = await cliHome([calls(['send']), NEVER, 'Done.'], {
    settings: { redis: (await outsideRedis()).url },
  });
  const doomed = await fleet.serve('worker');
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  await expect.poll(() => fleet.provider.requests).toHaveLength(2);
  await fleet.serve('worker');

  await doomed.kill('SIGKILL');

  expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('done');
  expect(fleet.home.lines('ledger')).toEqual(['send']);
});

test('a second hub on the home refuses to start, and the first goes on', async () => {
  const fleet = await cliHome(['Done.']);
  const hub = await fleet.serve();
  expect(await fleet.arnes('start')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`already running on ${fleet.home.root} (pid ${hub.child.pid})`),
  });
  expect(await fleet.json('run', 'a', 'Go.')).toMatchObject({ outcome: 'done' });
});

test('a hub on a copy of the home refuses the same Redis', async () => {
  const fleet = await cliHome(['Done.'], { settings: { redis: (await outsideRedis()).url } });
  await fleet.serve();
  const copy = makeHome();
  cpSync(fleet.home.root, copy.root, { recursive: true, filter: (path) => !path.endsWith('/lock') });
  expect(await cliOf(copy).arnes('start')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('A hub is already running on the Redis'),
  });
});

test('a command that stands in for the hub yields to `start`, and its write in flight is not disturbed', async () => {
  const fleet = await cliHome([calls(['send', { until: 'go' }]), 'Done.']);
  const running = fleet.json('run', 'a', 'Go.');
  await expect.poll(() => fleet.home.lines('ledger')).toEqual(['send']);

  const hub = await fleet.serve();
  fleet.home.write('go', '');

  expect(await running).toMatchObject({ outcome: 'done' });
  expect((await fleet.json('status')).processes).toMatchObject([{ role: 'hub', pid: hub.child.pid }]);
});

test('a `run` whose hub is killed takes over and finishes', async () => {
  const fleet = await cliHome([NEVER, 'Done.']);
  const hub = await fleet.serve();
  const running = fleet.json('run', 'a', 'Go.');
  await expect.poll(() => fleet.provider.requests).toHaveLength(1);
  await hub.kill('SIGKILL');
  expect(await running).toMatchObject({ outcome: 'done' });
});

test('many commands at once, with no hub, share one Redis and all succeed', async () => {
  const fleet = await cliHome(({ task }) => task.split('\n')[0]);
  const tasks = ['one', 'two', 'three', 'four'];
  const [status, ...runs] = await Promise.all([
    fleet.json('status'),
    ...tasks.map((task) => fleet.json('run', 'a', task)),
  ]);

  expect(status.agents).toHaveLength(1);
  expect(runs.map(({ output }) => output)).toEqual(tasks);
  expect(await fleet.json('runs')).toHaveLength(4);
  await expect(clientOf(status.redis)).rejects.toThrow('Cannot use the Redis');
});

test("a tool's stray error or console.log harms neither the hub nor its output", async () => {
  const stray = `Promise.reject(new Error('at load')); process.stdout.write('banner'); export default { name: 'stray', description: 'D.', input: {}, risk: 'green', timeout: '5s',
    run(_, { secret }) { console.log('key', secret('MODEL_KEY')); Promise.reject(new Error('forgotten')); setTimeout(() => { throw new Error('late'); }); return 'ok'; } };`;
  const fleet = await cliHome(({ step }) => (step === 0 ? calls(['stray']) : 'Done.'), {
    files: { 'tools/stray.mjs': stray },
  });
  expect(await fleet.json('run', 'a', 'Go.')).toMatchObject({ outcome: 'done' });

  const hub = await fleet.serve();
  expect(await fleet.json('run', 'a', 'Go.')).toMatchObject({ outcome: 'done' });
  const { code, stdout, stderr } = await hub.kill('SIGTERM');
  expect([code, JSON.parse(stdout)]).toEqual([0, hub.ready]);
  expect(stderr).toMatch(/stray error: at load.*key \[secret\].*stray error: forgotten.*stray error: late/s);
});
