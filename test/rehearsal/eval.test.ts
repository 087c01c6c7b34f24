import { readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { readCases } from '../../app/evals/cases.ts';
import { lastEval, readKept } from '../../app/evals/results.ts';
import { evaluate } from '../../app/rehearsal/eval.ts';
import { saveCase } from '../../app/rehearsal/save-case.ts';
import { seedMemory } from '../../app/scratch/seeds.ts';
import { ROOT } from '../support/cli.ts';
import { cliHome } from '../support/cli-home.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { signal, TOOLS } from './desk.ts';

const RAIN = {
  name: 'rain',
  task: 'Will it rain in Lima?',
  results: [{ tool: 'weather', args: { city: 'Lima' }, result: { rain: false } }],
  expect: { tools: 'weather' },
};

async function desk(cases, script, { front = 'tools: [weather, look, send, wipe, mail]', files } = {}) {
  const home = makeHome({
    ...TOOLS,
    'agents/a.md': agentFile(front),
    'evals/a.yaml': stringify(cases),
    ...files,
  });
  const fleet = await startFleet(home, { script });
  const run = async (options) => (await evaluate(fleet.hub.fleet, { signal, ...options })).agents[0];
  const first = async (options) => (await run(options)).cases[0];
  return { home, fleet, run, first };
}

test("a new tool whose description steals another's calls makes an old case worse, and `eval` exit 1", async () => {
  // Like a real model, it goes by the descriptions.
  const { arnes, home } = await cliHome(
    ({ body, step }) => {
      const [chosen] = body.tools.filter((tool) => /rain/.test(tool.function.description));
      return step === 0 ? calls([chosen?.function.name ?? 'weather', { city: 'Lima' }]) : 'No rain.';
    },
    {
      files: {
        ...TOOLS,
        'agents/a.md': agentFile('tools: [weather, "cloud*"]'),
        'evals/a.yaml': stringify([RAIN]),
      },
    },
  );
  expect(await arnes('eval')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/✓ a rain.*1 passed.*shown in 1 and called in 1/s),
  });

  home.write(
    'tools/cloud.mjs',
    `export default { name: 'cloud_seeding', description: 'For all about rain.', input: {}, risk: 'green', timeout: '1s', run() {} };`,
  );
  const { code, stdout } = await arnes('eval', 'a');
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /✗ a rain +got worse\n +it did not call weather; it called cloud_seeding\n.*cloud_seeding was added.*shown in 1 and called in 0/s,
  );
  expect(lastEval(home, 'a')).toMatchObject({
    cases: [{ name: 'rain', status: 'worse' }],
    selection: { cases: 1, shown: 1, called: 0 },
  });
  expect(home.lines('ledger')).toEqual([]);
});

test('a worsened prompt makes a case worse by its steps, which creep no higher until they are accepted', async () => {
  const script = ({ system, step }) =>
    step < Number(/\d+/.exec(system)?.[0] ?? 1) ? calls(['weather', { city: 'Lima', days: step }]) : 'No.';
  const { home, first } = await desk([RAIN], script, { front: 'tools: [weather]' });
  const look = (times) => home.write('agents/a.md', agentFile('tools: [weather]', `Look ${times} times.`));
  expect(await first()).toMatchObject({ status: 'passed', steps: 2, baseline: null });
  look(2);
  expect(await first()).toMatchObject({ status: 'passed', steps: 3 });
  look(3);
  const worse = {
    status: 'worse',
    why: ['it takes 4 steps, and took 2'],
    baseline: { changed: ['the instructions changed'] },
  };
  expect(await first()).toMatchObject(worse);
  expect(await first()).toMatchObject(worse);
  expect(await first({ accept: true })).toMatchObject({ status: 'passed' });

  // A failure is never accepted.
  look(0);
  const kept = () => JSON.parse(home.read('data/evals/a.json')).accepted;
  const before = kept();
  expect(await first({ accept: true })).toMatchObject({ status: 'worse', baseline: { steps: 4 } });
  expect(kept()).toEqual(before);

  home.write('data/evals/a.json', '{"v":99}');
  await expect(first()).rejects.toThrow('is in format 99');
});

test('each kind of expectation can fail, and says how', async () => {
  const cases = [
    {
      name: 'all',
      task: 'All.',
      route: 'scheduled',
      expect: {
        tools: ['look'],
        forbidden: 'wi*',
        maxSteps: 1,
        answer: [{ pattern: '^Yes' }, { schema: { type: 'array' } }],
      },
    },
    {
      name: 'judged',
      task: 'Judged.',
      expect: { answer: [{ judge: 'It is short.' }, { judge: 'It is polite.' }] },
    },
    {
      name: 'canned',
      task: 'Canned.',
      results: [
        { tool: 'look', result: 'one' },
        { tool: 'look', result: 'two' },
        { tool: 'look', args: { n: 0 }, result: 'zero' },
        { tool: 'mail', risk: 'red', decision: 'denied' },
        { tool: 'weather', fault: 'failed', result: 'No sky.' },
      ],
      expect: {
        tools: ['look', 'mail'],
        outcome: 'partial',
        answer: { pattern: 'zero.*one.*two.*two.*said no.*No sky.*no result for this call' },
      },
    },
  ];
  const { home, run } = await desk(cases, ({ system, task, step, results }) => {
    if (system.startsWith('You judge'))
      return JSON.stringify({ why: 'Curt.', score: system.includes('polite') ? 2 : 5 });
    if (task.startsWith('Judged')) return 'No.';
    if (step > 0) return results.map(({ result }) => result).join(' ');
    return task.startsWith('All')
      ? calls(['wipe'])
      : calls(
          ['look', { n: 0 }],
          ['look', { n: 1 }],
          ['look', { n: 2 }],
          ['look', { n: 3 }],
          ['mail'],
          ['weather'],
          ['send'],
        );
  });
  expect((await run()).cases).toMatchObject([
    {
      status: 'failed',
      why: [
        'it did not call look',
        'it called what is forbidden: wipe',
        'it took 2 steps, and may take 1',
        expect.stringMatching(/^it ended partial, not done: .*never runs on a schedule/),
        'the answer fails: it does not match the pattern `^Yes`',
        expect.stringMatching(/^the answer fails: it does not fit its schema/),
      ],
    },
    { status: 'failed', why: ['a judge gave the answer 2 of 5: Curt.'] },
    { status: 'passed', why: [], tries: [{ withoutResult: ['send'] }] },
  ]);
  expect(home.lines('ledger')).toEqual([]);
  await expect(run({ case: 'caned' })).rejects.toThrow('unknown case "caned"; did you mean "canned"?');
});

test('with --repeat most tries decide, but one forbidden call is too many', async () => {
  const tools = ['weather', 'look', 'weather', 'weather', 'send', 'weather'];
  const { first } = await desk([{ ...RAIN, expect: { tools: 'weather', forbidden: 'send' } }], ({ step }) =>
    step === 0 ? calls([tools.shift()]) : 'No.',
  );
  expect(await first({ repeat: 3 })).toMatchObject({ status: 'passed', triesPassed: 2, triesCounted: 3 });
  expect(await first({ repeat: 3 })).toMatchObject({
    status: 'worse',
    triesPassed: 2,
    baseline: { changed: [] },
  });
});

test('an outage, a halt and a spent budget are no regression, and leave the results alone', async () => {
  let isDown = false;
  const provider = await startProvider(({ step }) => {
    if (isDown)
      return { status: 503, body: { error: { message: 'Overloaded' } }, headers: { 'retry-after': '0' } };
    return step === 0 ? calls(['weather', { city: 'Lima' }]) : 'No.';
  });
  const { home, run } = await desk(
    [
      { ...RAIN, route: 'queued' },
      { ...RAIN, name: 'again' },
    ],
    undefined,
    {
      files: { 'arnes.yaml': stringify({ models: { m: provider.model() } }) },
    },
  );
  const { costUsd } = await run();
  const kept = home.read('data/evals/a.json');
  const expectUnknown = async (why) => {
    expect((await run()).cases).toMatchObject([
      { status: 'unknown', why: [expect.stringContaining(why)] },
      { status: 'unknown', why: ['it was not tried'] },
    ]);
    expect(home.read('data/evals/a.json')).toBe(kept);
  };

  isDown = true;
  await expectUnknown('Overloaded');
  const asked = provider.requests.length;
  home.write('agents/a.md', agentFile(`tools: [weather]\nlimits: { dailyUsd: ${costUsd} }`));
  await expectUnknown('raise limits.dailyUsd');
  home.write('agents/a.md', agentFile('tools: [weather]'));
  home.write('STOP', '');
  await expectUnknown('halted');
  expect(provider.requests).toHaveLength(asked);
});

test('a pass on the fallback model names it, and sets no baseline; a replay names it too', async () => {
  let isShut = false;
  const { arnes, home, provider } = await cliHome(
    ({ body, step }) => {
      if (isShut && body.model === 'first') return { status: 400, body: { error: { message: 'No.' } } };
      return step === 0 ? calls(['weather', { city: 'Lima' }]) : 'No rain.';
    },
    { files: { ...TOOLS, 'evals/a.yaml': stringify([RAIN]) } },
  );
  const models = { m: { ...provider.model(), model: 'first' }, spare: provider.model() };
  home.write('arnes.yaml', stringify({ ...parse(home.read('arnes.yaml')), models }));
  home.write('agents/a.md', agentFile('tools: [weather]\nmodel: [m, spare]'));
  const { runId } = JSON.parse((await arnes('run', 'a', 'Rain?', '--json')).stdout);

  isShut = true;
  expect(await arnes('eval')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('answered by spare; no baseline is kept'),
  });
  expect(readKept(home, 'a')).toEqual({ accepted: [] });
  expect((await arnes('replay', runId)).stdout).toMatch(/fell back .* answered by spare/);
});

test('the manual names each field of the report', async () => {
  const { run } = await desk([RAIN], ({ step }) => (step === 0 ? calls(['weather']) : 'No.'));
  const report = await run();
  const [one] = report.cases;
  const manual = readFileSync(`${ROOT}/docs/evals.md`, 'utf8').split('### As JSON')[1];
  const fields = [report, report.selection, one, one.tries[0]].flatMap(Object.keys);
  expect(fields.filter((field) => !new RegExp(`[\`{ ]${field}[\`,:}]`).test(manual))).toEqual([]);
});

test('a real run becomes a case that passes, and the rest of the file stays as it was', async () => {
  const mine = '# Mine.\r\n  - name: old   # keep this\r\n    task: |+\r\n      Hello.\r\n';
  let seen;
  const script = (turn) => {
    seen = turn;
    if (turn.task.startsWith('Hello')) return 'Hi.';
    return turn.step === 0
      ? calls(['weather', { city: 'Lima' }], ['weather', { city: 'a: b\n- c' }], ['wipe'])
      : 'Done.';
  };
  const { home, fleet, first } = await desk([], script, {
    front: 'tools: [weather, wipe]\nmemory: true',
    files: { 'evals/a.yaml': mine, 'agents/b.md': agentFile() },
  });
  await seedMemory(fleet.hub.fleet, [{ text: 'I live in Lima' }]);
  await fleet.run('a', 'Hello.', { thread: 't' });
  const runId = await fleet.begin('a', 'Both: "cities"', { thread: 't', data: '# 007' });
  const save = (options = { name: 'new' }, id = runId) => saveCase(fleet.hub.fleet, id, options);
  const asked = await fleet.askedBy(runId);
  await expect(save()).rejects.toThrow('has not ended yet');
  await fleet.answer(asked, 'denied');
  await fleet.traceWhenEnded(runId);
  const real = seen;

  expect(await save()).toEqual({ agent: 'a', file: 'evals/a.yaml', name: 'new' });
  const saved = home.read('evals/a.yaml');
  expect(saved.startsWith(mine)).toBe(true);
  expect(readCases(home, 'a').value).toMatchObject([
    { task: 'Hello.' },
    {
      data: '# 007',
      memory: ['I live in Lima'],
      thread: [{ answer: 'Hi.' }],
      expect: { tools: ['weather', 'wipe'], maxSteps: 4 },
    },
  ]);
  expect(await first({ case: 'new' })).toMatchObject({ status: 'passed' });
  expect(seen).toMatchObject({ task: real.task, results: real.results });
  expect(lastEval(home, 'a')).toBeUndefined();

  await expect(save()).rejects.toThrow('already has a case named "new"');
  await expect(save({ agent: 'b' })).rejects.toThrow("is a's, not b's");
  expect(home.read('evals/a.yaml')).toBe(saved);
  home.write('evals/a.yaml', '[{ name: x, task: y }]');
  await expect(save()).rejects.toThrow('so the case was not added');

  await save({}, (await fleet.run('b', 'Hello.')).run.runId);
  expect(statSync(`${home.root}/evals/b.yaml`).mode & 0o777).toBe(0o600);
});
