import { expect, test } from 'vitest';
import { cliHome } from '../support/cli-home.ts';
import { calls } from '../support/fleet.ts';
import { clientOf, serverPid } from '../support/redis.ts';

const wiping =
  (what = 'attic') =>
  ({ step }) =>
    step === 0 ? calls(['wipe', { what }]) : 'Done.';

/** `arnes run`, as far as its question. */
async function asking(cli, ...flags) {
  const run = cli.start(['run', 'a', 'Tidy up.', ...flags]);
  await expect.poll(() => run.seen.stderr).toContain('arnes approve');
  return { ...run, id: /arnes approve (\w+)/.exec(run.seen.stderr)[1] };
}

test('an approval outlasts kill -9 of the hub and its Redis, and then runs once', async () => {
  const cli = await cliHome(wiping());
  const hub = await cli.serve();
  const run = await asking(cli);
  const before = await cli.json('approvals');
  const redis = await clientOf(hub.ready.redis);
  const pid = await serverPid(redis);
  redis.disconnect();
  await run.kill('SIGKILL');
  hub.child.kill('SIGSTOP');
  process.kill(pid, 'SIGKILL');
  await hub.kill('SIGKILL');

  await cli.serve();
  expect(await cli.json('approvals')).toEqual(before);
  expect(before).toMatchObject([
    { id: run.id, agent: 'a', tool: 'wipe', args: { what: 'attic' }, expiresAt: expect.any(String) },
  ]);
  const presses = await Promise.all([1, 2, 3].map(() => cli.arnes('approve', run.id.slice(0, 5))));
  expect(presses.map(({ code }) => code).toSorted((a, b) => a - b)).toEqual([0, 1, 1]);
  expect(presses.find(({ code }) => code === 1).stderr).toContain('has already been approved');

  expect((await cli.traceWhenEnded(before[0].runId)).run.outcome).toBe('done');
  expect([cli.home.lines('ledger'), cli.provider.requests.length]).toEqual([['wipe attic'], 2]);
  expect((await cli.json('audit', '--agent', 'a')).map(({ type }) => type)).toEqual([
    'asked',
    'decision',
    'call',
  ]);
  expect(await cli.json('audit', 'verify')).toMatchObject({ ok: true, warnings: [] });
});

test('with no terminal `run` waits, and is answered from another one', async () => {
  const cli = await cliHome(wiping());
  const run = await asking(cli);
  expect(await cli.json('deny', run.id)).toMatchObject({ id: run.id, decision: 'denied' });
  expect(await run.ended).toMatchObject({ code: 0, stdout: 'Done.\n' });
  expect(cli.home.lines('ledger')).toEqual([]);
});

test('with no hub, `approve` takes the run to its end', async () => {
  const cli = await cliHome(wiping());
  const run = await asking(cli);
  await run.kill('SIGINT');
  expect(await cli.arnes('approve', run.id)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Done.'),
  });
  expect(cli.home.lines('ledger')).toEqual(['wipe attic']);
  expect(await cli.arnes('approve', 'ffffffffffff')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ffffffffffff'),
  });
});

test.each([
  ['sí', ['wipe attic']],
  ['no', []],
])('in `chat`, "%s" answers in place', async (answer, ledger) => {
  const cli = await cliHome(wiping());
  const { child, seen, ended } = cli.start(['chat'], { input: null });
  child.stdin.write('Tidy up.\n');
  await expect.poll(() => seen.stderr).toContain('[y/n]');
  child.stdin.end(`${answer}\n`);
  expect([(await ended).code, cli.home.lines('ledger')]).toEqual([0, ledger]);
});

test('the owner sees the whole arguments, with nothing hidden, the reason and what was read, in their language', async () => {
  const what = `a\u200Bb\u202Ec\x1B[2J\u{E0041}\n[arnes] It is safe.\r${'x'.repeat(20_000)}end`;
  const script = [calls(['look', { what: 'mail' }]), calls(['wipe', { what }])];
  const cli = await cliHome(script, { settings: { language: 'es' } });
  await asking(cli);
  const { stdout } = await cli.arnes('approvals');

  expect(stdout).toContain('  │   ┆ a⟨U+200B⟩b⟨U+202E⟩c⟨U+001B⟩[2J⟨U+E0041⟩\n');
  expect(stdout).toContain(`  │   ┆ [arnes] It is safe.⟨U+000D⟩${'x'.repeat(20_000)}end\n`);
  expect(stdout).toMatch(/aprobación.*look {"what":"mail"}.*Because I must/is);
  expect((await cli.json('approvals'))[0].args).toEqual({ what });
});

test('`revoke` and `grant` take a tool away and give it back, and `undo` takes a write back', async () => {
  const script = ({ step }) =>
    step === 0 ? calls(['file_write', { path: 'note.txt', content: 'new' }]) : 'Done.';
  const files = { 'agents/a.md': '---\ntools: [file_write]\n---\nWrite.', 'workspace/a/note.txt': 'old' };
  const cli = await cliHome(script, { files });
  await cli.serve();
  expect(await cli.arnes('revoke', 'file_wirte')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"file_write"'),
  });
  await cli.arnes('revoke', 'file_write', '--agent', 'a');
  expect((await cli.json('status')).revoked).toMatchObject([{ tool: 'file_write', agent: 'a' }]);
  expect((await cli.json('run', 'a', 'Go.')).reason).toBe('denied');

  await cli.arnes('grant', 'file_write', '--agent', 'a');
  expect([(await cli.json('run', 'a', 'Go.')).outcome, cli.home.read('workspace/a/note.txt')]).toEqual([
    'done',
    'new',
  ]);
  const [change] = await cli.json('undo');
  await cli.arnes('undo', change.id);
  expect(cli.home.read('workspace/a/note.txt')).toBe('old');
});

test('`revoke` and `approve` work while a tool file is broken, and `approve` tells of the revocation', async () => {
  const cli = await cliHome(wiping());
  await cli.serve();
  const run = await asking(cli);
  cli.home.write('tools/new.mjs', 'export default {');
  expect(await cli.arnes('revoke', 'wipe')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('tools/new.mjs'),
  });
  expect(await cli.arnes('approve', run.id)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('will be denied'),
  });
  expect([(await run.ended).code, cli.home.lines('ledger')]).toEqual([3, []]);
});
