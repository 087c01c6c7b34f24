import { Queue } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { whyOnHub } from '../../app/runtime/placement.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { keys } from '../../src/store/keys.ts';
import { cliOf } from '../support/cli.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { busyHub, calling } from './machines.ts';

const writing = (content) => calling('file_write', { path: content, content });

test('an agent stays with the hub if one of its tools is bound to a machine', async () => {
  const settings = {
    commands: { df: { description: 'Disks.', run: ['df'], risk: 'green', timeout: '1m' } },
    mcpServers: {
      near: { command: 'x', risk: 'green' },
      far: { url: 'http://127.0.0.1:1/mcp', risk: 'green' },
    },
    calendar: {
      provider: 'google',
      user: 'me@example.com',
      oauth: { clientId: 'id', clientSecret: 'secret' },
    },
  };
  const home = makeHome({ 'arnes.yaml': stringify(settings) });
  const setup = await loadSetup(placeOf(home), { standIns: { m: scriptedModel([]) } });
  const stays = (fields) => whyOnHub(setup.roster.parse('a', agentFile(fields)).value, setup) !== undefined;

  const ofAMachine = [
    'tools: [file_read]',
    'tools: [shell]',
    'tools: [sandbox_shell]',
    'tools: [df]',
    'tools: [near__*]',
    'verify: [{ command: [lint] }]',
  ];
  const ofTheHub = ['attach_file', 'fleet_runs', 'fleet_explain', 'fleet_save_agent', 'calendar_list'].map(
    (tool) => `tools: [${tool}]`,
  );
  expect([...ofAMachine, ...ofTheHub, 'runsOn: hub'].filter((fields) => !stays(fields))).toEqual([]);
  expect([...ofAMachine, ...ofTheHub].filter((fields) => stays(`${fields}\nrunsOn: any`))).toEqual(ofTheHub);
  expect(stays('tools: [web_fetch, research, far__*, reminder_set]\nmemory: true')).toBe(false);
});

test("files land in the hub's workspace whichever worker gets the job, unless the agent may run anywhere", async () => {
  const files = {
    'agents/notes.md': agentFile('tools: [file_*]'),
    'agents/free.md': agentFile('tools: [file_*]\nrunsOn: any'),
  };
  const hub = await busyHub({ files });
  const worker = await hub.worker();
  await Promise.all([
    hub.run('notes', writing('one')),
    hub.run('notes', writing('two')),
    hub.run('free', writing('three')),
  ]);

  const paths = ['notes/one', 'notes/two', 'free/three'];
  expect([hub, worker].map(({ home }) => paths.map((path) => home.read(`workspace/${path}`)))).toEqual([
    ['one', 'two', ''],
    ['', '', 'three'],
  ]);
  expect(worker.logged).toContainEqual(
    expect.objectContaining({ agent: 'notes', msg: expect.stringContaining("left to the hub's machine") }),
  );
});

test("a producer's job gets its run back from the hub, also when the run is in the archive by then", async () => {
  const hub = await busyHub({ files: { 'agents/notes.md': agentFile('tools: [file_*]') } });
  await hub.worker();
  const queue = new Queue('runs', { prefix: 'arnes', connection: hub.redis, skipVersionCheck: true });
  onTestFinished(() => queue.close());
  const job = await queue.add('task', { agent: 'notes', task: writing('one') });
  await expect.poll(() => job.getState()).toBe('completed');
  const run = (await queue.getJob(job.id)).returnvalue;
  expect(run).toMatchObject({ outcome: 'done' });

  const other = await queue.add('task', { agent: 'a', task: 'Go.' });
  await expect.poll(() => other.getState()).toBe('completed');
  const { runId } = (await queue.getJob(other.id)).returnvalue;
  await expect.poll(() => hub.redis.exists(keys.journal(runId))).toBe(0);
  await other.retry('completed');
  await expect.poll(() => other.getState()).toMatch(/completed|failed/);
  expect((await queue.getJob(other.id)).returnvalue).toMatchObject({ runId, outcome: 'done' });
});

test("a hub that stops lets a run that was handed to it finish its write, and the next waits for the hub's home", async () => {
  const hub = await busyHub({ files: { 'agents/own.md': agentFile('tools: [send]\nrunsOn: hub') } });
  const worker = await hub.worker();
  const runId = await hub.enqueue('own', calling('send', { until: 'free' }));
  await expect.poll(() => hub.home.lines('ledger')).toEqual(['send']);
  const stopped = hub.stop();
  hub.home.write('free', '');
  await stopped;

  const { redis, admissions } = worker.fleet;
  const next = await admissions.submit({ agent: 'own', task: calling('send') }, 'queued');
  await expect.poll(() => redis.zcard(keys.handed)).toBeGreaterThan(0);
  const { history } = (await hub.worker(hub.home)).fleet;
  for (const id of [runId, next.runId])
    await expect.poll(() => history.run(id)).toMatchObject({ outcome: 'done' });
  expect([hub, worker].map(({ home }) => home.lines('ledger'))).toEqual([['send', 'send'], []]);
});

test('with only workers elsewhere, a command works what they leave, and what has become too late does not start', async () => {
  const provider = await startProvider(['Done.']);
  const files = { 'agents/own.md': agentFile('model: m\nrunsOn: hub') };
  const hub = await busyHub({ settings: { models: { m: provider.model() } }, files });
  const { redis, admissions } = (await hub.worker()).fleet;
  await hub.abort();
  const admitted = { agent: 'own', route: 'scheduled', task: 'Lights off.', dueAt: 1, lateAt: 2 };
  await admissions.admit({ admitted });
  await expect.poll(() => redis.zcard(keys.handed)).toBe(1);

  expect(await cliOf(hub.home).json('run', 'own', 'Good morning.')).toMatchObject({ outcome: 'done' });
  expect(provider.requests).toHaveLength(1);
});
