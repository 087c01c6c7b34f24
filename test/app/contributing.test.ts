import { execFile } from 'node:child_process';
import { cpSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { cliOf, ROOT } from '../support/cli.ts';
import { calls } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startApi } from '../support/json-api.ts';
import { examplesIn, pageOf } from '../support/manual.ts';
import { KEY, startProvider } from '../support/provider/server.ts';

const GUIDE = pageOf('CONTRIBUTING.md');
const blocks = (language) => examplesIn('CONTRIBUTING.md', language);

/** A block's first line names its file. */
const named = (language) => blocks(language).map((block) => /^\S+ (.+)\n([^]*)/.exec(block).slice(1));

function patched(source, diff) {
  return diff.split('@@\n').reduce((text, hunk) => {
    const before = hunk.replace(/^\+.*\n/gm, '').replace(/^ /gm, '');
    expect(text.split(before), before).toHaveLength(2);
    return text.replace(before, () => hunk.replace(/^[ +]/gm, ''));
  }, source);
}

/** A copy of the built product, with the guide's changes compiled into it. */
async function productOfGuide() {
  const copy = makeHome();
  for (const path of ['src', 'dist', 'package.json'])
    cpSync(ROOT + path, join(copy.root, path), {
      recursive: true,
      filter: (file) => !/\.d\.ts$|\/packed$/.test(file),
    });
  symlinkSync(`${ROOT}node_modules`, join(copy.root, 'node_modules'));
  for (const [file, code] of named('ts')) copy.write(file, code);
  for (const [file, diff] of named('diff')) copy.write(file, patched(copy.read(file), diff));

  const { compilerOptions } = JSON.parse(readFileSync(`${ROOT}tsconfig.json`, 'utf8'));
  const files = named('diff').map(([file]) => file);
  copy.write(
    'tsconfig.json',
    JSON.stringify({ compilerOptions: { ...compilerOptions, declaration: false }, files }),
  );
  const tsc = [`${ROOT}node_modules/typescript-native/bin/tsc`, '--singleThreaded'];
  const { stdout } = await promisify(execFile)(process.execPath, tsc, { cwd: copy.root }).catch(
    (error) => error,
  );
  expect(stdout).toBe('');
  const main = 'dist/app/cli/main.js';
  copy.write(main, copy.read(main).replace('../../packed/program.mjs', './program.js'));
  return copy.root;
}

test('the tool, the connector and the provider of the guide compile, and serve a run together', async () => {
  const house = await startApi(({ path, headers }) => {
    if (headers.authorization !== 'Bearer house-token') return { status: 401 };
    return path === '/api/states/sensor.attic' ? { status: 200, body: { state: '21.5' } } : { status: 404 };
  });
  const reading = ['sensor.attic', 'sensor.moat'].map((entity) => ['home_state', { entity }]);
  const provider = await startProvider([calls(...reading), 'It is 21.5 degrees.']);
  const settings = parse(blocks('yaml')[0]);
  settings.models.small.baseUrl = `${provider.url}/v1`;
  const home = makeHome({
    '.env': `ACME_API_KEY=${KEY}\nHOME_URL=${house.url}\nHOME_TOKEN=house-token`,
    'arnes.yaml': stringify(settings),
    'agents/house.md': agentFile('tools: [home_state]'),
  });

  const cli = cliOf(home, {}, await productOfGuide());
  const { runId } = await cli.json('run', 'house', 'How warm is the attic?');
  const { run, steps } = await cli.json('trace', runId);
  expect(run).toMatchObject({ outcome: 'done', output: 'It is 21.5 degrees.' });
  expect(run.costUsd).toBeGreaterThan(0);
  expect(steps[0].calls).toMatchObject([{ result: '21.5' }, { fault: 'not_found' }]);
  expect(provider.requests[0].body.model).toBe('acme-small');
});

test('the scripts and the files that the guide names exist', () => {
  const { scripts } = JSON.parse(readFileSync(`${ROOT}package.json`, 'utf8'));
  for (const [, script] of GUIDE.matchAll(/^npm (?:run )?(\w+)/gm)) expect(scripts).toHaveProperty(script);
  const paths = [...GUIDE.matchAll(/[`(]((?:src|test|docs)\/[\w./-]+)/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(0);
  expect(paths.filter((path) => !existsSync(ROOT + path))).toEqual([]);
});
