import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliOf } from '../support/cli.ts';
import { cliHome } from '../support/cli-home.ts';
import { calls } from '../support/fleet.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';
import { KEY } from '../support/provider/server.ts';

const usage = { input: 1000, output: 100 };
const lookThenAnswer = ({ step }) =>
  step === 0 ? { ...calls(['look', { what: 'up' }]), usage } : { text: 'It is up.', usage };

test('`trace` says what a run did and why, after a restart, with no model, key, tool or agent left', async () => {
  const fleet = await cliHome(lookThenAnswer);
  const hub = await fleet.serve();
  const run = await fleet.json('run', 'a', 'Is it up?');
  await hub.kill('SIGTERM');
  fleet.provider.close();
  for (const file of ['.env', 'agents/a.md']) fleet.home.write(file, '---');
  fleet.home.write('tools/ledger.mjs', 'not even JavaScript');

  const trace = await fleet.json('trace', run.runId.slice(0, 6));
  const latencyMs = expect.any(Number);
  expect(trace.run).toEqual(run);
  expect(trace.steps[0]).toMatchObject({
    reason: 'Because I must.',
    model: 'm',
    tokensIn: 1000,
    tokensOut: 100,
    costUsd: 0.002,
    latencyMs,
  });
  expect(trace.steps[0].calls).toMatchObject([
    { tool: 'look', args: { what: 'up' }, risk: 'green', ok: true, result: 'did up', latencyMs },
  ]);
  expect((await fleet.arnes('trace', run.runId)).stdout).toMatch(
    /task Is it up\?.*1 {2}Because I must\..*✓ look \{"what":"up"\}.*did up.*It is up\..*done · 2 steps · \$0\.0040/s,
  );

  const stored = readdirSync(fleet.home.data, { recursive: true, encoding: 'utf8' }).filter((file) =>
    statSync(join(fleet.home.data, file)).isFile(),
  );
  expect(stored.filter((file) => fleet.home.read(`data/${file}`).includes('Is it up?'))).toContainEqual(
    expect.stringMatching(/^runs\/.*\.jsonl$/),
  );
  expect(stored.filter((file) => fleet.home.read(`data/${file}`).includes(KEY))).toEqual([]);
});

test('`run` puts the answer alone on stdout and its progress on stderr, and exits by the outcome', async () => {
  const fleet = await cliHome(
    [calls(['look']), 'It is up.', calls(['wipe']), 'Wiped.', { status: 402, body: {} }],
    { settings: { deny: ['wipe'] } },
  );

  expect(await fleet.arnes('run', 'a', 'Go.')).toMatchObject({
    code: 0,
    stdout: 'It is up.\n',
    stderr: expect.stringMatching(/Because I must.*✓ look.*done/s),
  });
  expect(await fleet.arnes('run', 'a', 'Go.')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('outcome is partial'),
  });
  expect((await fleet.json('status')).agents).toMatchObject([{ name: 'a', mode: 'degraded' }]);
  expect(await fleet.arnes('run', 'a', 'Go.')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('402'),
  });
  expect((await fleet.json('runs', '--limit', '2')).map(({ outcome }) => outcome)).toEqual([
    'failed',
    'partial',
  ]);
});

test("a model's text cannot drive the terminal", async () => {
  const nasty = '\x1b]0;title\x07\x1b[2J\rgone\u202e';
  const fleet = await cliHome(({ step }) =>
    step === 0 ? { text: nasty, calls: [{ tool: nasty }, { tool: 'look', args: { what: nasty } }] } : nasty,
  );
  const ran = await fleet.arnes('run', 'a', nasty);
  const [{ runId, output }] = await fleet.json('runs');

  expect(output).toBe(nasty);
  for (const { stdout, stderr } of [
    ran,
    await fleet.arnes('runs'),
    await fleet.arnes('trace', runId, '--full'),
  ]) {
    expect(stdout).toContain('\\u001b[2J');
    expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

test('`enqueue` with no hub keeps the run for the next start, once for each id', async () => {
  const fleet = await cliHome(lookThenAnswer);
  const queued = await fleet.json('enqueue', 'a', 'Summarise.', '--data', 'some text', '--id', 'k');
  expect(await fleet.arnes('enqueue', 'a', 'Summarise.', '--id', 'k')).toMatchObject({
    stdout: `${queued.runId}\n`,
    stderr: expect.stringContaining('No hub'),
  });
  expect(await fleet.json('runs')).toMatchObject([
    { ...queued, route: 'queued', state: 'queued', outcome: null, startedAt: null },
  ]);

  const { ready } = await fleet.serve();
  expect(await fleet.traceWhenEnded(queued.runId)).toMatchObject({
    data: 'some text',
    run: { outcome: 'done' },
  });
  expect(await fleet.json('status')).toMatchObject({
    halted: false,
    redis: ready.redis,
    spentTodayUsd: 0.004,
    breakers: [],
  });
});

test('`trigger` runs the scheduled task now, and `schedule` and `status` show when it is due', async () => {
  const briefer = agentFile('schedule: "30 7 * * 1-5"\ntimezone: Europe/Madrid\ntask: Brief me.');
  const fleet = await cliHome(({ task }) => task, { files: { 'agents/briefer.md': briefer } });

  expect(await fleet.json('trigger', 'briefer')).toMatchObject({
    route: 'scheduled',
    output: expect.stringMatching(/^Brief me\..*Europe\/Madrid/s),
  });
  expect(await fleet.json('schedule', 'briefer', '--from', '2027-03-26T00:00:00Z', '--count', '2')).toEqual([
    '2027-03-26T06:30:00.000Z',
    '2027-03-29T05:30:00.000Z',
  ]);
  const [next] = await fleet.json('schedule', 'briefer');
  expect((await fleet.json('status')).agents).toMatchObject([
    { name: 'a', nextRunAt: null },
    { name: 'briefer', mode: 'normal', nextRunAt: next },
  ]);
  expect(await fleet.json('runs', '--agent', 'a')).toEqual([]);
});

test('an edit holds from the next run; a bad one keeps the last good version and is reported', async () => {
  const fleet = await cliHome(({ system }) => system.split('\n')[0], {
    files: { 'agents/born-bad.md': agentFile('modle: m') },
  });
  const hub = await fleet.serve();
  fleet.home.write('agents/a.md', agentFile('', 'Second version.'));
  fleet.home.write('agents/new.md', 'Brand new.');
  expect((await fleet.json('run', 'a', 'Go.')).output).toBe('Second version.');
  expect((await fleet.json('run', 'new', 'Go.')).output).toBe('Brand new.');

  fleet.home.write('agents/a.md', agentFile('schedule: "1 2 3 4"', 'Third version.'));
  await expect.poll(() => hub.seen.stderr).toContain('keeps its last good version: agents/a.md:2: schedule');
  expect((await fleet.json('run', 'a', 'Go.')).output).toBe('Second version.');
  expect((await fleet.json('status')).agents).toMatchObject([
    { name: 'a', mode: 'normal', detail: expect.stringContaining('last good version') },
    { name: 'born-bad', mode: 'dead', detail: expect.stringContaining('did you mean "model"') },
    { name: 'new', mode: 'normal' },
  ]);
  expect((await fleet.arnes('check')).code).toBe(2);
});

test('an edit to the settings under a running hub is said to need a restart', async () => {
  const fleet = await cliHome(['Done.']);
  const hub = await fleet.serve();
  fleet.home.write('arnes.yaml', `${fleet.home.read('arnes.yaml')}concurrency: 2\n`);

  await expect.poll(() => hub.seen.stderr).toContain('Restart the hub');
  expect((await fleet.arnes('run', 'a', 'Go.')).stderr).toContain('arnes.yaml changed after the hub started');
});

test('bad usage exits with 2 and names the cause, and no run is made', async () => {
  const fleet = await cliHome(['Never.']);
  const cases = [
    { args: ['run', 'aa', 'Go.'], message: 'unknown agent "aa"; did you mean "a"?' },
    { args: ['run', 'a', ''], message: 'task: is empty' },
    { args: ['run', 'a'], message: "missing required argument 'task'" },
    { args: ['stauts'], message: 'Did you mean status?' },
    { args: ['runs', '--limit', 'ten'], message: 'Expected a whole number' },
    { args: ['trace', 'ffff'], message: 'No run' },
    { args: ['schedule', 'a'], message: 'a has no schedule' },
    { args: ['demo', '--for', 'ever'], message: 'expected a duration' },
    { args: ['status', '--home', join(fleet.home.root, 'nowhere')], message: 'There is no home at' },
  ];
  for (const { args, message } of cases) {
    expect(await fleet.arnes(...args), args.join(' ')).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  }
  const tooLarge = await fleet.start(['enqueue', 'a', '-', '--json'], { input: 'x'.repeat(300_000) }).ended;
  expect([tooLarge.code, JSON.parse(tooLarge.stdout).error]).toEqual([
    2,
    expect.stringContaining('the limit is 256 KiB'),
  ]);

  fleet.home.write('.env', '');
  for (const args of [['run', 'a', 'Go.'], ['start'], ['worker']]) {
    expect(await fleet.arnes(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/arnes.yaml:\d+: models.m.apiKey: MODEL_KEY is not set/),
    });
  }
  expect(await fleet.json('runs')).toEqual([]);
});

test.each([{}, { ANTHROPIC_API_KEY: 'sk-ant-test', GEMINI_API_KEY: 'g-test' }])(
  '`init` with %j writes a sound home that schedules nothing',
  async (env) => {
    const home = makeHome({}, join(scratchFolder(), 'new'));
    expect((await cliOf(home, env).json('init')).keys).toEqual(Object.keys(env));

    const { json } = cliOf(home);
    const report = await json('check');
    expect(report).toMatchObject({
      ok: true,
      errors: [],
      warnings: [],
      agents: [{ schedule: null }, { schedule: null }],
    });
    expect(report.agents[0].routes.scheduled).toContainEqual({ tool: 'notes_add', risk: 'yellow' });
    expect(statSync(home.secrets).mode & 0o777).toBe(0o600);

    home.write('agents/assistant.md', 'Mine.');
    expect((await json('init')).created).toEqual([]);
    expect(home.read('agents/assistant.md')).toBe('Mine.');
  },
);
