import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { statusText } from '../../app/cli/output/status-text.ts';
import { colours } from '../../app/cli/output/terminal.ts';
import { comparerOf } from '../../app/runtime/likeness.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { scriptedModel } from '../../src/models/scripted.ts';
import { cliOf } from '../support/cli.ts';
import { LEDGER_TOOLS } from '../support/fleet.ts';
import { agentFile, placeOf } from '../support/home.ts';
import { busyHub, calling } from './machines.ts';

const skill = (body) => `---\nname: s\ndescription: A skill.\n---\n${body}`;

async function likenessOf(home, { redis }, clock) {
  const setup = await loadSetup(placeOf(home, { clock }), { standIns: { scripted: scriptedModel([]) } });
  return comparerOf(setup, redis)();
}

test('each difference that could loosen or fail a run is named, and no other', async () => {
  const hub = await busyHub({
    settings: { budget: { dailyUsd: '${BUDGET}' }, deny: ['wipe'] },
    files: { '.env': 'BUDGET=1', 'skills/s/SKILL.md': skill('Read notes.md.'), 'skills/s/notes.md': 'One.' },
  });
  const why = async (changes, clock) => (await likenessOf(hub.copy(changes), hub, clock)).whyAside;

  expect(
    await why({ settings: { concurrency: 3, http: { port: 1 } }, files: { '.env': 'BUDGET=1\nMORE=2' } }),
  ).toBeUndefined();
  expect(await why({ files: { '.env': 'BUDGET=100' } })).toContain('in `budget` in arnes.yaml.');
  expect(await why({ settings: { deny: undefined } })).toContain('in `deny` in arnes.yaml.');
  expect(await why({ settings: { timezone: 'Asia/Tokyo' } })).toContain('in `timezone` in arnes.yaml.');
  expect(await why({ files: { 'tools/ledger.mjs': LEDGER_TOOLS.replace("'red'", "'green'") } })).toContain(
    'in tools/ledger.mjs.',
  );
  expect(await why({ files: { 'agents/a.md': agentFile('tools: ["*"]\nconcurrency: 9') } })).toContain(
    'in agents/a.md.',
  );
  expect(await why({ files: { 'agents/extra.md': agentFile() } })).toContain('in agents/extra.md.');
  expect(await why({ files: { 'skills/s/notes.md': 'Two.' } })).toContain('in skills/s.');
  expect(await why({}, () => Date.now() + 60_000)).toContain("ahead of the hub's");
  expect(await why({}, () => Date.now() - 60_000)).toContain("behind the hub's");
});

test("a worker in the hub's own folder is held to the settings that the hub runs with, while it runs", async () => {
  const hub = await busyHub();
  expect(await likenessOf(hub.home, hub)).toEqual({ isCopy: false });
  hub.home.write('arnes.yaml', `${hub.home.read('arnes.yaml')}budget: { dailyUsd: 100 }`);
  const worker = await hub.worker(hub.home);
  expect(await hub.whyAside()).toEqual([expect.stringContaining('`budget`')]);

  await hub.abort();
  await expect.poll(() => worker.logged.map(({ msg }) => msg)).toContain('This worker takes runs again.');
});

test('a stale worker finishes its write, takes no more runs, says why, and is back once it is mended', async () => {
  const hub = await busyHub();
  const worker = await hub.worker();
  const held = await hub.begin('a', calling('send', { until: 'go' }));
  await expect.poll(() => worker.home.lines('ledger')).toEqual(['send']);

  hub.home.write('agents/new.md', agentFile('tools: [send]'));
  await expect.poll(hub.whyAside).toEqual([expect.stringContaining('agents/new.md')]);
  worker.home.write('go', '');
  await expect.poll(async () => (await hub.history.journal(held)).at(-1).type).toBe('suspended');
  expect(statusText(await hub.status(), Date.now(), colours({}))).toMatch(
    /aside +pid \d+ on .* takes no runs: .*agents\/new.md/,
  );

  worker.home.write('agents/new.md', hub.home.read('agents/new.md'));
  expect((await hub.traceWhenEnded(held)).run.outcome).toBe('done');
  expect(await hub.whyAside()).toEqual([]);
  expect(worker.home.lines('ledger')).toEqual(['send']);
});

test('a run that follows an edit at once does not meet the older file', async () => {
  const hub = await busyHub();
  const worker = await hub.worker();
  hub.home.write('agents/a.md', agentFile('tools: [look]'));
  hub.home.write('agents/new.md', agentFile('tools: [send]'));

  const runs = [
    hub.run('a', calling('send', { what: 'old' })),
    hub.run('new', calling('send', { what: 'new' })),
  ];
  await expect.poll(hub.whyAside).toHaveLength(1);
  hub.home.write('free', '');
  await Promise.all(runs);
  expect([hub, worker].map(({ home }) => home.lines('ledger'))).toEqual([['send new'], []]);
});

test("the STOP file of a copy stops that worker, and none of the owner's runs elsewhere", async () => {
  const hub = await busyHub();
  const worker = await hub.worker();
  const runId = await hub.begin('a', calling('wipe'));
  const approval = await hub.askedBy(runId);

  worker.home.write('STOP', '');
  await worker.fleet.queue.reconcile();
  expect(await hub.pending()).toHaveLength(1);
  await expect.poll(hub.whyAside).toEqual([expect.stringContaining('STOP exists')]);
  rmSync(worker.home.stop);
  await hub.answer(approval, 'approved');
  expect((await hub.traceWhenEnded(runId)).run.outcome).toBe('done');
});

test('a command in a copy never stands in for the hub, and says where the archive is', async () => {
  const models = { m: { provider: 'ollama', model: 'never-asked', baseUrl: 'http://127.0.0.1:1' } };
  const hub = await busyHub({ settings: { models, defaults: { model: 'scripted' } } });
  const copy = hub.copy({ settings: { defaults: {} } });
  await hub.abort();

  const { arnes } = cliOf(copy);
  const [run, audit, runs] = await Promise.all([
    arnes('run', 'a', 'Go.'),
    arnes('audit', 'verify'),
    arnes('runs'),
  ]);
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('No hub or worker is running') });
  expect(audit).toMatchObject({ code: 1, stderr: expect.stringContaining('This home is a copy') });
  expect(runs).toMatchObject({ code: 0, stderr: expect.stringContaining('Ended runs are not here') });
});
