import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drill } from '../../app/drill/drill.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { cliOf } from '../support/cli.ts';
import { agentFile, makeHome, placeOf, scratchFolder } from '../support/home.ts';
import { MODELS, soundHome, toolsFile } from './homes.ts';

const filesOf = ({ root }) =>
  readdirSync(root, { recursive: true }).map((name) => [name, statSync(join(root, name)).mtimeMs]);

test("a sound home passes, whatever state its fleet is in, and none of the owner's code or files is touched", async () => {
  const home = soundHome({
    STOP: '',
    'agents/b.md': agentFile(
      'model: [spare, main]\nlimits: { steps: 1 }\nverify: { command: [/bin/false] }\njudge: { share: 1 }\nwatch: [touch, ran]\nbefore: [touch, ran]',
    ),
    'agents/job.md': agentFile('command: [touch, ran]', ''),
    'agents/broken.md': agentFile('tools: [nonsense]'),
  });
  const setup = await loadSetup(placeOf(home, { env: { ARNES_REDIS_URL: `${home.root}/none.sock` } }));
  const before = filesOf(home);
  const { layers, warnings } = await drill(setup);
  expect(
    layers.map(({ level }) => level),
    layers.map(({ next }) => next).join('\n'),
  ).toEqual([3, 3, 3, 3, 3, 3, 2]);
  expect(warnings).toEqual([expect.stringMatching(/^broken was not drilled: .*nonsense/)]);
  expect(filesOf(home)).toEqual(before);
});

const plainHome = () =>
  makeHome({
    'arnes.yaml': 'models: { main: { provider: deepseek } }',
    'tools/mine.mjs': toolsFile({ name: 'diary' }),
    'agents/a.md': agentFile('tools: [diary]'),
  });

test('a home with one provider and no evals scores lower, and is told why', async () => {
  const { code, stdout } = await cliOf(plainHome()).arnes('drill', '--json');
  const { level, layers } = JSON.parse(stdout);
  const layer = (wanted) => layers.find(({ name }) => name === wanted);
  expect({ code, level, layers: layers.length }).toEqual({ code: 0, level: 1, layers: 7 });
  expect(layer('tools')).toMatchObject({ level: 2, next: expect.stringContaining('evals/a.yaml') });
  expect(layer('errors')).toMatchObject({ level: 1, next: expect.stringMatching(/^Add a second provider/) });
  expect(layer('memory')).toMatchObject({ level: 3, used: false, next: null });
});

test('--min fails a lower level, in words for people', async () => {
  const { code, stdout } = await cliOf(plainHome()).arnes(
    'drill',
    '--layer',
    'memory',
    '--layer',
    'tools',
    '--min',
    '3',
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^Tools +●●○ 2\n[^]*3 ✗ No eval case[^]*next: Write[^]*Memory +not used\n[^]*held there by tools/,
  );
});

test('--min fails a home that was not drilled whole, and without it that is a warning', async () => {
  const home = plainHome();
  const run = (...more) => cliOf(home).arnes('drill', '--layer', 'memory', ...more);
  expect(await run('--min', '3')).toMatchObject({ code: 0 });
  home.write('agents/b.md', agentFile('tools: [nonsense]'));
  expect(await run()).toMatchObject({ code: 0 });
  expect(await run('--min', '3')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/b was not drilled[^]*✗ --min/),
  });
});

test('Ctrl-C leaves nothing behind', async () => {
  const TMPDIR = scratchFolder();
  const running = cliOf(plainHome(), { TMPDIR }).start(['drill']);
  const left = () => readdirSync(TMPDIR, { recursive: true });
  await expect.poll(() => left().some((name) => name.endsWith('redis.sock')), { interval: 10 }).toBe(true);
  await running.kill('SIGINT');
  await expect.poll(left).toEqual([]);
});

test('a home with no agent is an error that says so', async () => {
  const setup = await loadSetup(placeOf(makeHome({ 'arnes.yaml': MODELS })));
  await expect(drill(setup)).rejects.toThrow('There are no agents to drill');
});
