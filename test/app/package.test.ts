import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as arnes from '../../app/index.ts';
import { launch, ROOT } from '../support/cli.ts';
import { agentFile, cleanEnv, makeHome } from '../support/home.ts';

test('the package exports what it promises, and nothing else', () => {
  expect(Object.keys(arnes).toSorted()).toEqual([
    'createRuntime',
    'defineTool',
    'rankTools',
    'scriptedModel',
  ]);
});

test('a runtime refuses a bad task, and can be started again after a stop', async () => {
  const { root } = makeHome({ 'agents/a.md': agentFile() });
  const runtime = arnes.createRuntime({
    home: root,
    env: cleanEnv,
    models: { m: arnes.scriptedModel(['Hi.']) },
  });
  await expect(runtime.enqueue({ agent: 'a', task: 'Go.' })).rejects.toThrow('call start() first');

  await runtime.start();
  await expect(runtime.enqueue({ agent: 'b', task: 'Go.' })).rejects.toThrow('unknown agent');
  const { runId } = await runtime.enqueue({ agent: 'a', task: 'Go.' });
  await runtime.stop();

  await runtime.start();
  expect(await runtime.wait(runId)).toMatchObject({ route: 'queued', output: 'Hi.' });
  await runtime.stop();
});

test("the manual's program runs on a starter home, and its process ends by itself", async () => {
  const home = makeHome();
  const env = { ARNES_HOME: home.root };
  await launch([process.execPath, `${ROOT}dist/app/cli/main.js`, 'init'], { env }).ended;
  // Whatever else held the default port would cause a warning.
  home.write('arnes.yaml', `${home.read('arnes.yaml')}http: { port: 0 }\n`);
  const [, program] = /```js\n(import \{ createRuntime.*?)```/s.exec(
    readFileSync(`${ROOT}docs/programs.md`, 'utf8'),
  );

  const result = await launch([process.execPath, '--input-type=module', '-e', program], { env, cwd: ROOT })
    .ended;

  expect(result).toEqual({ code: 0, stdout: 'done Noted.\n', stderr: '' });
  expect(home.read('workspace/assistant/notes.md')).toBe('- buy milk\n');
});

test('the tarball has the packed command, and none of the code caches, which fit only one Node', async () => {
  const { stdout } = await launch(['npm', 'pack', '--dry-run', '--ignore-scripts', '--json'], { cwd: ROOT })
    .ended;
  const paths = JSON.parse(stdout)[0].files.map(({ path }) => path);
  expect(paths).toContain('dist/packed/program.mjs');
  expect(paths.filter((path) => path.includes('.cache'))).toEqual([]);
});
