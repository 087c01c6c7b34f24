import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { isAlive, launch, ROOT } from '../support/cli.ts';
import { cliHome } from '../support/cli-home.ts';
import { APIS, textOf } from '../support/context.ts';
import { calls, gate } from '../support/fleet.ts';
import { agentFile } from '../support/home.ts';
import { NEVER } from '../support/provider/server.ts';

const chat = ({ start }, input, ...args) => start(['chat', ...args], { input });

test('a thread goes on from `run` to `chat`, in other processes, until /new', async () => {
  const cli = await cliHome(['Noted.', calls(['look', { what: 'the vet' }]), 'Michi.', 'I do not know.']);
  await cli.arnes('run', 'a', 'My cat is Michi.', '--thread', 'mi gata');
  const { code, stdout, stderr } = await chat(
    cli,
    'Her name?\r\n\n/new\n/nonsense\n/etc/hosts is whose?\n/exit\nUnheard.\n',
    '--thread',
    'mi gata',
  ).ended;

  expect([code, stdout]).toEqual([0, 'Because I must.\nMichi.\nI do not know.\n']);
  expect(stderr).toMatch(/✓ look {"what":"the vet"}.*done.*A new conversation.*\/new starts afresh/s);
  expect(cli.provider.requests.map((request) => textOf(request).includes('My cat'))).toEqual([
    true,
    true,
    true,
    false,
  ]);
  expect(cli.provider.requests[3].task).toMatch(/^\/etc\/hosts is whose/);
});

test.each(APIS)(
  "through %s, an answer's first words are shown before its last are written, from the hub's process",
  async (api) => {
    const held = gate();
    let events = 0;
    // The event that has the first half of the text.
    const firstHalf = { openai: 1, 'openai-responses': 2, anthropic: 3 }[api];
    const cli = await cliHome([
      { text: 'First half; later half.', between: () => ++events === firstHalf && held.pass() },
    ]);
    cli.home.write('arnes.yaml', stringify({ models: { m: cli.provider.model({ api }) } }));
    await cli.serve();

    const { seen, ended } = chat(cli, 'Hello.\n');
    await expect.poll(() => seen.stdout).toBe('First half;');
    held.open();
    expect((await ended).stdout).toBe('First half; later half.\n');
  },
);

test('a stream that breaks is asked for again whole, markup is never shown, and control characters stay text', async () => {
  const cli = await cliHome([
    'I will. <tool_call>{"name": "send", "arguments": {}}</tool_call>',
    { text: 'Broken off here, and never finished', only: 1, afterwards: 'reset' },
    'Whole \x1b[2J now.',
  ]);
  const { stdout } = await chat(cli, 'Hello.\n').ended;
  expect(stdout).toMatch(/^(I will\.\n)?(Broken off here,\n)?Whole \\u001b\[2J now\.\n$/);
  expect(cli.provider.requests.map(({ body }) => body.stream)).toEqual([true, true, undefined]);
});

test('what the harness adds to an answer is shown after it, and a bad turn does not end the chat', async () => {
  const cli = await cliHome([calls(['wipe']), 'All wiped.', 'Bye.'], { settings: { deny: ['wipe'] } });
  const { code, stdout, stderr } = await chat(cli, `Wipe it.\n${'x'.repeat(300_000)}\nBye.\n`).ended;
  expect(stdout).toMatch(
    /^Because I must\.\nAll wiped\.\n\[arnes\] This run's outcome is partial.*\nBye\.\n$/,
  );
  expect([code, stderr]).toEqual([3, expect.stringContaining('the limit is 256 KiB')]);
});

test('a chat that was working by itself makes way for a hub, and takes over again when it stops', async () => {
  const cli = await cliHome(['Hi.']);
  const { child, seen } = chat(cli, null, '--json');
  const say = async (turn) => {
    child.stdin.write('Hello.\n');
    await expect.poll(() => seen.stdout.split('\n')).toHaveLength(turn + 1);
    const { events } = await cli.json('trace', JSON.parse(seen.stdout.split('\n')[turn - 1]).runId);
    return Number(/pid (\d+)/.exec(events[1].detail)[1]);
  };
  expect(await say(1)).toBe(child.pid);

  const hub = await cli.serve();
  await expect
    .poll(async () => (await cli.json('status')).processes.map(({ pid }) => pid))
    .toEqual([hub.child.pid]);
  expect(await say(2)).toBe(hub.child.pid);
  await hub.kill('SIGTERM');
  expect(await say(3)).toBe(child.pid);
});

test('on a terminal, a paste is one message, Ctrl-C cancels or clears, and a hang-up ends the chat', async () => {
  const cli = await cliHome(['Pasted.', NEVER, 'Fresh.']);
  // `script`, of util-linux, gives the command a terminal.
  const command = `echo "pid $$"; exec "${process.execPath}" "${ROOT}dist/app/cli/main.js" chat`;
  const env = { ARNES_HOME: cli.home.root, SHELL: '/bin/sh', TERM: 'xterm', NO_COLOR: '1' };
  const { child, seen, kill } = launch(['script', '-qc', command, '/dev/null'], { env, input: null });
  const atPrompt = (after) => expect.poll(() => seen.stdout).toMatch(new RegExp(`${after}.*›`, 's'));

  await atPrompt('new');
  child.stdin.write('\x1b[200~one\rtwo\x1b[201~\r');
  await atPrompt('Pasted');
  child.stdin.write('Think.\r');
  await expect.poll(() => cli.provider.requests).toHaveLength(2);
  child.stdin.write('typed ahead\r\x03');
  await atPrompt('cancelled');
  child.stdin.write('a slip\x03Again.\r');
  await atPrompt('Fresh');
  expect(cli.provider.requests.map(({ body }) => body.messages.at(-1).content.split('\n\n')[0])).toEqual([
    'one\ntwo',
    'Think.',
    'Again.',
  ]);

  await kill('SIGKILL');
  await expect.poll(() => isAlive(/pid (\d+)/.exec(seen.stdout)[1])).toBe(false);
});

test('with --json, each turn is one run', async () => {
  const { stdout } = await chat(await cliHome(['One.', 'Two.']), '1\n2\n', '--json').ended;
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([{ output: 'One.', thread: 'chat', route: 'interactive' }, { output: 'Two.' }]);
});

test('bad usage names its cause', async () => {
  const cli = await cliHome(['Hi.'], { files: { 'agents/b.md': agentFile() } });
  expect([await chat(cli, '').ended, await cli.arnes('run', 'a', 'Go.', '--thread', ' ')]).toMatchObject([
    { code: 2, stderr: expect.stringContaining('Name the agent to chat with: a, b.') },
    { code: 2, stderr: expect.stringContaining("A thread's name has 1 to 200 characters") },
  ]);
});
