import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { pauseAgent } from '../../app/operations/brakes.ts';
import { checkHome } from '../../app/operations/check.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { lastOutput, seedOutput } from '../../src/journal/outputs.ts';
import { saysNothing } from '../../src/journal/run-state.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';

const agents = (fields) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, given]) => [`agents/${name}.md`, agentFile(stringify(given))]),
  );

const fire = async (fleet, agent) => fleet.traceWhenEnded(await fleet.trigger(agent));

/** The agent's runs, oldest first, once that many have ended. */
async function runsOf(fleet, agent, many) {
  const ended = async () => (await fleet.history.newest(10, agent)).filter(({ state }) => state === 'ended');
  await expect.poll(ended).toHaveLength(many);
  return Promise.all((await ended()).toReversed().map(({ runId }) => fleet.traceWhenEnded(runId)));
}

test('an agent is given its own last output, which silence, a failure and a chat leave as it was', async () => {
  const answers = ['First.', 'NO_REPLY', undefined, 'In a chat.', 'Second.', 'Third.'];
  const fleet = await startFleet(makeHome(agents({ a: { outputs: 'self' } })), {
    script: () => answers.shift(),
  });
  expect(await seedOutput(fleet.redis, 'a', { text: 'Imported.', at: 0 })).toBe(true);

  const traces = [await fire(fleet, 'a'), await fire(fleet, 'a'), await fire(fleet, 'a')];
  traces.push(await fleet.run('a', 'Hello.', { thread: 't' }), await fire(fleet, 'a'));
  expect(await seedOutput(fleet.redis, 'a', { text: 'Imported.', at: 0 })).toBe(false);
  traces.push(await fleet.run('a', 'Queued.', { route: 'queued', data: 'Its own.' }));

  expect(traces.map(({ data }) => data?.split('\n').at(-1))).toEqual([
    'Imported.',
    'First.',
    'First.',
    undefined,
    'First.',
    'Second.',
  ]);
  expect(traces.at(-1).data).toMatch(/^Its own\.\n\n## Your own last output, of \d{4}/);
  expect(traces.at(-1).read.untrusted).toEqual(["the task's data", 'the imported output of a']);
  await fleet.allTold();
  expect(fleet.told('report')).toEqual(['First.', 'Second.']);
});

test("another agent's output brings its labels and its private passages, by `outputs` and by `after`", async () => {
  const secret = 'the safe behind the painting opens with the birthday of the cat';
  const hook = `export default { name: 'publish', description: 'Posts.', risk: 'red', reach: 'public', timeout: '1s', input: { type: 'object' }, run: () => 'posted' };`;
  const fleet = await startFleet(
    makeHome({
      secret,
      'tools/publish.mjs': hook,
      ...agents({
        scout: { command: ['cat', 'secret'] },
        reader: { outputs: ['scout'], tools: ['publish'] },
        follower: { after: 'scout', outputs: ['scout'] },
      }),
    }),
    {
      script: ({ step, tools }) =>
        step === 0 && tools.length > 0 ? calls(['publish', { text: secret }]) : 'Done.',
    },
  );
  await fire(fleet, 'scout');

  const [[followed], read] = [await runsOf(fleet, 'follower', 1), await fleet.run('reader')];
  for (const trace of [followed, read]) {
    expect(trace.data.split(secret)).toHaveLength(2);
    expect(trace.read.private).toEqual([expect.stringMatching(/^command /)]);
  }
  expect(read.steps[0].calls[0].result).toMatch(/^Denied: this text would be public/);
});

test('an output that nobody listed when it was made is kept too, with all of it private', async () => {
  const secret = 'the safe behind the painting opens with the birthday of the cat';
  const home = makeHome({ secret, ...agents({ scout: { command: ['cat', 'secret'] } }) });
  const fleet = await startFleet(home, { script: ['Read.'] });
  await fire(fleet, 'scout');
  home.write('agents/reader.md', agentFile('outputs: [scout]'));

  expect(await fire(fleet, 'reader')).toMatchObject({
    data: expect.stringContaining(secret),
    read: { private: { length: 1 } },
  });
  expect((await lastOutput(fleet.redis, 'scout')).heritage.quotes).toMatchObject([{ text: secret }]);
});

test('`after` starts a run on the outcomes that it names, unattended', async () => {
  const home = makeHome({
    'tools/ledger.mjs': LEDGER_TOOLS,
    said: 'news',
    ...agents({
      scout: { watch: ['cat', 'said'], command: ['grep', 'news', 'said'] },
      writer: { after: 'scout', tools: ['wipe'] },
      medic: { after: { agent: 'scout', on: ['failed', 'partial'] } },
      resting: { after: 'scout' },
    }),
  });
  const fleet = await startFleet(home, { script: ({ step }) => (step === 0 ? calls(['wipe']) : 'Written.') });
  await pauseAgent(fleet.hub.fleet, 'resting');

  const { run } = await fire(fleet, 'scout');
  // They were admitted in the same step as that end.
  expect((await fleet.history.newest(10)).map(({ agent }) => agent).toSorted()).toEqual([
    'resting',
    'scout',
    'writer',
  ]);
  expect((await fire(fleet, 'scout')).run.reason).toBe('unchanged');
  home.write('said', 'nothing');
  expect((await fire(fleet, 'scout')).run.outcome).toBe('failed');

  const [[written], [mended], [rested]] = await Promise.all(
    ['writer', 'medic', 'resting'].map((agent) => runsOf(fleet, agent, 1)),
  );
  expect(written).toMatchObject({
    data: expect.stringMatching(/scout.*done\nnews$/),
    run: { route: 'scheduled' },
  });
  expect(written.events[0].detail).toContain(`after run ${run.runId} of scout`);
  expect([faults(written), home.lines('ledger')]).toEqual([['wipe denied'], []]);
  expect(mended.data).toContain('grep exited with code 1');
  expect(rested.run).toMatchObject({ outcome: 'skipped', reason: 'paused' });
});

test('a circle of `after` goes round once', async () => {
  const fleet = await startFleet(
    makeHome(agents({ a: { after: 'ñu', command: ['true'] }, ñu: { after: 'a', command: ['true'] } })),
  );
  await fleet.run('a');
  const [, again] = await runsOf(fleet, 'a', 2);
  expect(again.run).toMatchObject({ outcome: 'skipped', detail: expect.stringContaining('a → ñu → a') });
});

test('a persona stands before the instructions, and an edit to it holds from the next run', async () => {
  const home = makeHome({
    'arnes.yaml': 'defaults: { persona: casa }',
    'personas/casa.md': '\ufeffHabla en español.\r\n',
    ...agents({ a: {}, plain: { persona: false }, later: { persona: ['casa', 'brevísimo'] } }),
  });
  const fleet = await startFleet(home, { script: ({ system }) => system.split('\n\nBefore you')[0] });
  const said = async (agent) => (await fleet.run(agent)).run;

  const before = await said('a');
  expect([before.output, (await said('plain')).output]).toEqual([
    'Habla en español.\n\nYou are a test agent.',
    'You are a test agent.',
  ]);
  await expect(said('later')).rejects.toThrow(/persona.*there is no personas\/brevísimo\.md/);
  home.write('personas/casa.md', 'Habla en gallego.');
  home.write(`personas/${'brevísimo'.normalize('NFD')}.md`, 'Sé breve.');
  expect((await said('later')).output).toBe('Habla en gallego.\n\nSé breve.\n\nYou are a test agent.');
  expect((await said('a')).version).not.toBe(before.version);
});

test('`check` names what is wrong with a job', async () => {
  const schedule = 'every 5m';
  const home = makeHome({
    'arnes.yaml': 'defaults: { tools: [file_write], verify: { pattern: x } }',
    'scripts/plain.sh': '',
    '.env': 'TOKEN=hunter2hunter2',
    ...agents({
      fine: { command: ['true'] },
      unfilled: { command: ['echo', 'key=${TOKEN}'] },
      filled: { command: { run: ['sh', '-c', 'echo $TOKEN $HOME'], env: { TOKEN: '${TOKEN}' } } },
      piped: { watch: 'df -h | tail' },
      guarded: { command: ['sh', 'scripts/plain.sh'] },
      wide: { command: ['sh', '../beside.sh'], folders: [{ path: '/tmp', write: true }] },
      shell: { command: 'df -h | tail' },
      both: { watch: { url: 'https://example.com', run: ['true'] } },
      selfish: { after: 'selfish' },
      lost: { command: ['true'], after: 'fnie', tools: ['file_read'] },
      absent: { schedule, command: { run: ['no-such-program'], cwd: 'nowhere', env: { A: '${UNSET}' } } },
      inert: { command: ['scripts/plain.sh'], watch: ['true'] },
      planted: { command: ['sh', '-e', 'workspace/a/run.sh'] },
      ping: { command: ['true'], after: { agent: 'pong', on: ['done', 'missed'] } },
      pong: { command: ['true'], after: 'ping' },
    }),
  });
  const report = await checkHome(placeOf(home), loadSetup);
  const said = (problems, agent) =>
    problems
      .filter(({ file }) => file === `agents/${agent}.md`)
      .map(describeProblem)
      .join('\n');

  expect(said([...report.errors, ...report.warnings], 'fine')).toBe('');
  expect(report.agents.find(({ name }) => name === 'fine')).toMatchObject({
    models: [],
    job: { command: 'true' },
    routes: { scheduled: [] },
  });
  for (const agent of ['shell', 'piped']) expect(said(report.errors, agent)).toContain('there is no shell');
  expect(said(report.warnings, 'unfilled')).toContain('TOKEN is not filled into `run`');
  expect(said(report.warnings, 'filled')).toBe('');
  expect(said(report.errors, 'both')).toContain('either `url` or `run`');
  expect(said(report.errors, 'selfish')).toContain('cannot follow itself');
  expect(said(report.warnings, 'lost')).toMatch(/after.*fnie.*fine/);
  expect(said(report.warnings, 'lost')).toMatch(/tools.*has no effect/);
  expect(said(report.warnings, 'absent')).toMatch(
    /UNSET is not set.*nowhere does not exist.*no program no-such-program/s,
  );
  expect(said(report.warnings, 'inert')).toMatch(/only `arnes trigger`.*plain\.sh is not executable/s);
  expect(
    ['planted', 'wide', 'guarded'].map((agent) =>
      said(report.warnings, agent).includes('an agent can rewrite'),
    ),
  ).toEqual([true, true, false]);
  expect(said(report.warnings, 'ping')).toMatch(/nothing follows a run that is missed.*ping → pong → ping/s);
});

test.each([
  ['**[silent]**', true],
  ['No ha cambiado nada.\r\n\r\nNO_REPLY\r\n', true],
  ['[SILENT]\nThe price is as it was.', true],
  ['The disk is full, so I did not answer [SILENT]', false],
  ['The log says:\n[SILENT]\nand then the disk failed.', false],
  ['', false],
])('%j is silence: %s', (answer, expected) => {
  expect(saysNothing(answer)).toBe(expected);
});
