import { mkdirSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { keys } from '../../src/store/keys.ts';
import { fillArgv } from '../../src/tools/argv.ts';
import { isAlive } from '../support/cli.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';

const node = (code, ...args) => [process.execPath, '-e', code, '--', ...args];
const PRINT_ARGS = 'console.log(JSON.stringify(process.argv.slice(1)))';

async function callCommand(command, args = {}) {
  const home = makeHome({
    'arnes.yaml': stringify({
      commands: { c: { description: 'Under test.', risk: 'green', timeout: '30s', ...command } },
    }),
    '.env': 'PIN=1234\nOTHER=not-for-commands\nTOKEN=tok-0123456789-abcdef',
    'agents/a.md': agentFile('tools: [c]'),
  });
  const fleet = await startFleet(home, { script: [calls(['c', args]), 'Done.'], env: { HUB_ONLY: 'yes' } });
  return { ...(await fleet.run('a')).steps[0].calls[0], home, fleet };
}

test('a value fills part of one argument, once, and no shell reads it', async () => {
  const value = `a b; $(echo no) "{n}" $& *\n`;
  const input = { text: { type: 'string' }, n: { type: 'integer', default: 3 } };
  const { result } = await callCommand(
    { run: node(PRINT_ARGS, '{text}', '--n={n}', '{print}'), input },
    { text: value },
  );
  expect(JSON.parse(result)).toEqual([value, '--n=3', '{print}']);
});

test.each([
  ['{a}', { a: '--delete' }],
  ['{a}', { a: -5 }],
  ['{a}{b}', { a: '', b: '-rf' }],
  ['{a}-x', { a: '' }],
  ['-{a}', { a: 'rf' }],
  ['--{a}', { a: 'delete' }],
])('%s with %j would be an option, and is refused', (argument, values) => {
  expect(() => fillArgv(['program', argument], values)).toThrow('would turn the argument into an option');
});

test('a value may begin with a dash where it cannot be an option, but may not hold a NUL', () => {
  expect(fillArgv(['p', '--offset={a}', './{a}'], { a: '-5' })).toEqual(['p', '--offset=-5', './-5']);
  expect(fillArgv(['p', '-{n}', '--', '{a}'], { n: 5, a: '- milk' })).toEqual(['p', '-5', '--', '- milk']);
  expect(() => fillArgv(['p', '{a}'], { a: 'x\0y' })).toThrow('NUL');
});

test('a value outside its schema, or one too many, never reaches the program', async () => {
  const command = {
    run: node(PRINT_ARGS, '{folder}'),
    input: { folder: { type: 'string', enum: ['photos', 'notes'] } },
  };
  const { fault, result } = await callCommand(command, { folder: '/etc', force: true });
  expect(fault).toBe('invalid');
  expect(result).toMatch(/^Invalid arguments: folder: .*photos.*; force: is not an argument of this tool$/);
});

test("it runs in the agent's workspace with a clean environment", async () => {
  const run = node('console.log(JSON.stringify([process.cwd(), process.env]))');
  const { result, home } = await callCommand({ run, env: { GIVEN: '${PIN}' } });
  const [cwd, env] = JSON.parse(result);

  expect(cwd).toBe(realpathSync(`${home.workspace}/a`));
  expect(env.GIVEN).toBe('1234');
  expect(
    Object.keys(env).filter((name) => !/^(PATH|HOME|USER|LANG|LC_ALL|TZ|TMPDIR|__CF.*)$/.test(name)),
  ).toEqual(['GIVEN']);
});

test('a failure keeps its output, and okExit says what a failure is', async () => {
  const run = ['sh', '-c', 'echo so far; echo too bad >&2; exit 3'];
  expect(await callCommand({ run })).toMatchObject({
    ok: false,
    result: 'sh exited with code 3\nstdout:\nso far\n\nstderr:\ntoo bad\n',
  });
  expect(await callCommand({ run, okExit: [0, 3] })).toMatchObject({ ok: true, result: 'so far\n' });
});

test('a program or a folder that is not there is named', async () => {
  expect((await callCommand({ run: ['no-such-program'] })).result).toBe(
    'cannot run no-such-program: there is no such program',
  );
  expect((await callCommand({ run: ['ls'], cwd: 'nowhere' })).result).toMatch(
    /folder .*\/nowhere does not exist/,
  );
});

test.each([
  ['is missing, with a closed folder on the PATH', undefined, 0, 'there is no such program'],
  ['lacks the right to execute', '#!/bin/sh\n', 0o644, 'job is not executable by this user'],
  ['was saved with CRLF', '#!/bin/sh\r\n', 0o755, 'job asks for is missing; check its #! line'],
])('the failure of a program that %s names the cause', async (_, script, mode, cause) => {
  const folder = scratchFolder();
  if (script) writeFileSync(`${folder}/job`, script, { mode });
  else mkdirSync(`${folder}/closed`, { mode });
  const { result } = await callCommand({ run: ['job'], env: { PATH: `${folder}/closed:${folder}` } });
  expect(result).toContain(cause);
});

test('of 50 MB of output, the start and the end are kept', async () => {
  const { result } = await callCommand({
    run: node(`process.stdout.write('first' + '.'.repeat(5e7) + 'last')`),
  });
  expect(result).toMatch(
    /^first\.{489995}\n\[… dropped here …\]\n\.{489996}last\n\[arnes\] 49,020,009 bytes were dropped/,
  );
});

test('a timeout ends the whole process group, even one that ignores SIGTERM, and keeps its output', async () => {
  const { fault, result } = await callCommand({
    run: ['sh', '-c', 'trap "" TERM; sleep 600 & echo "child $!"; wait'],
    timeout: '1s',
  });
  expect(fault).toBe('timeout');
  await expect.poll(() => isAlive(/child (\d+)/.exec(result)[1])).toBe(false);
});

test('what a command leaves behind is ended with it', async () => {
  const { ok, result } = await callCommand({ run: ['sh', '-c', 'sleep 600 & echo $!'] });
  expect(ok).toBe(true);
  await expect.poll(() => isAlive(Number(result))).toBe(false);
});

test('a write that a signal kills may have happened, so its outcome is unknown', async () => {
  const { fault, result } = await callCommand({ run: ['sh', '-c', 'echo paid; kill -9 $$'], risk: 'yellow' });
  expect([fault, result]).toEqual(['unknown', expect.stringMatching(/SIGKILL.*paid/s)]);
});

test('no part of a secret survives where long output is cut', async () => {
  const { result } = await callCommand({
    run: node('process.stdout.write(process.env.T.repeat(90000))'),
    env: { T: '${TOKEN}' },
  });
  expect(result).toContain('dropped here');
  expect(result.replace(/\n.*dropped.*\n?/g, '')).toMatch(/^[[\]secrt]+$/);
});

test("a secret in an input's default reaches the program but not the journal", async () => {
  const input = { token: { type: 'string', default: '${TOKEN}' } };
  const { result, home, fleet } = await callCommand({
    run: node('console.log(process.argv[1].length)', '{token}'),
    input,
  });
  expect(result).toBe('21\n');
  // Redis lets go of a run only once its journal is on disk.
  await expect.poll(() => fleet.redis.zcard(keys.held)).toBe(0);
  const archived = readdirSync(home.runs)
    .map((file) => home.read(`data/runs/${file}`))
    .join('');
  expect(archived).toContain('"default":"[secret]"');
  expect(archived).not.toContain('tok-0123');
});
