import { cpSync, existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { listAudit, verifyAudit } from '../../app/operations/audit.ts';
import { compare } from '../../app/operations/compare.ts';
import { Archive } from '../../src/journal/archive.ts';
import { keys } from '../../src/store/keys.ts';
import { cliOf } from '../support/cli.ts';
import { settableClock } from '../support/clock.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';

const POST = `export default { name: 'post', description: 'Posts.', input: {}, risk: 'red', reach: 'public',
  routes: ['interactive', 'queued'], timeout: '1m', run: () => 'posted' };`;

/** Starts today's hub on what a hub of that format had stored when it was killed. */
async function upgradeFrom(format, script, tools = '[look, send]', now = '2026-12-25T20:00:00') {
  const stored = (name) => new URL(`format-${format}/${name}`, import.meta.url);
  const { url } = await outsideRedis();
  const redis = await clientOf(url);
  for (const line of readFileSync(stored('redis.jsonl'), 'utf8').trim().split('\n'))
    await redis.call(...JSON.parse(line, (_, one) => (one.base64 ? Buffer.from(one.base64, 'base64') : one)));
  const home = makeHome({
    'arnes.yaml': stringify({ redis: url, timezone: 'UTC' }),
    'data/home.json': `{"v":${format},"id":"this-home"}`,
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile(`tools: ${tools}`),
    'tools/post.mjs': POST,
    'agents/weekly.md': agentFile('schedule: "0 9 * * 1"'),
  });
  cpSync(stored('runs'), home.runs, { recursive: true });
  if (existsSync(stored('audit'))) cpSync(stored('audit'), home.audit, { recursive: true });

  const fleet = await startFleet(home, { standIn: 'm', script, clock: settableClock(now) });
  expect([await redis.hget('arnes:meta', 'v'), JSON.parse(home.read('data/home.json'))]).toEqual([
    '8',
    { v: 8, id: 'this-home' },
  ]);
  const traceOf = async (task) =>
    fleet.traceWhenEnded(await fleet.begin('a', task, { route: 'queued', id: task }));
  return { redis, home, fleet, traceOf };
}

// One run is archived, one in the middle of a write, and one queued.
test('a home in format 1 opens whole: its runs, ids, spending and schedules all go on', async () => {
  const { redis, home, fleet, traceOf } = await upgradeFrom(1, () => 'Done.');

  expect((await traceOf('Archived.')).run).toMatchObject({ outcome: 'done', steps: 2, costUsd: 0.02 });
  expect(faults(await traceOf('Cut off.'))).toEqual(['send unknown']);
  expect((await traceOf('Queued.')).run.outcome).toBe('done');
  expect([await redis.llen('results'), home.lines('ledger'), await fleet.history.newest(9)]).toMatchObject([
    2,
    [],
    { length: 3 },
  ]);
  expect(await fleet.status()).toMatchObject({
    spentTodayUsd: 0.03,
    agents: [{}, { nextRunAt: '2026-12-28T09:00:00.000Z' }],
  });
});

// One run is archived; one has been compacted, and has money reserved for a model call; an agent is paused.
test('a home in format 2 opens whole: a compacted run goes on from its digest', async () => {
  const { home, fleet, traceOf } = await upgradeFrom(2, ({ step, task }) => `Step ${step}. ${task}`);

  expect((await traceOf('Archived.')).steps).toMatchObject([{ tokensIn: 1000, costUsd: 0.01, sections: {} }]);
  const { run, tools } = await traceOf('Compacted.');
  expect([run.outcome, run.costUsd, tools, home.lines('ledger')]).toEqual([
    'done',
    0.06839,
    ['look', 'send'],
    [],
  ]);
  expect(run.output).toMatch(/^Step 5\. Compacted\..*send {"what":"once"}.*3 times.*different approach/s);
  expect(await fleet.status()).toMatchObject({ spentTodayUsd: 0.07839, agents: [{}, { paused: true }] });
});

// One run is archived, and its turn is in the thread `old`; another has made one call. Both have a private result.
test('a home in format 3 opens whole, and what was read before there were labels has both', async () => {
  const script = ({ results }) =>
    results.at(-1)?.tool === 'post'
      ? 'Done.'
      : calls(['post', { text: 'I did the safe, which opens with the number…' }]);
  const { fleet, traceOf } = await upgradeFrom(3, script, '[look, send, post]');

  expect((await fleet.traceWhenEnded('b73fb192c759a6d3')).run.output).toBe('I have looked.');
  const [midway, inThread] = [await traceOf('Midway.'), await fleet.run('a', 'Post it.', { thread: 'old' })];
  expect([faults(midway), faults(inThread)]).toEqual([['look ok', 'post denied'], ['post denied']]);
  for (const { run, read } of [midway, inThread]) {
    expect(run.detail).toMatch(/quotes look.*private/);
    expect([read.untrusted, read.private]).toMatchObject([{ length: 1 }, { length: 1 }]);
  }
});

// One run is archived, with an approval that was used; another waits for its own. Two tools are revoked, and the audit
// entry of the second has yet to be chained.
test('a home in format 4 opens whole: its approval can still be given, once, and its audit chain goes on', async () => {
  const script = ({ step, task }) => (task.startsWith('Set.') && step === 0 ? calls(['set']) : 'Done.');
  const { redis, home, fleet, traceOf } = await upgradeFrom(
    4,
    script,
    '[look, send, post, set]',
    '2026-12-26T20:00:00',
  );

  const archived = await traceOf('Archived.');
  expect([archived.run.output, faults(archived)]).toEqual(['Posted.', ['send ok', 'post ok']]);
  await expect(fleet.answer({ id: '166c2bec33b8' }, 'approved')).rejects.toThrow('already been approved');

  const pending = await fleet.pending();
  expect(pending).toMatchObject([
    {
      id: '68f63a690bfd',
      tool: 'post',
      args: { text: 'A quiet week.' },
      read: { untrusted: { length: 1 }, private: { length: 1 } },
      expiresAt: '2026-12-27T07:31:42.544Z',
    },
  ]);
  await fleet.answer(pending[0], 'approved');
  const waiting = await traceOf('Waiting.');
  expect([waiting.run.outcome, faults(waiting)]).toEqual(['done', ['look ok', 'post ok']]);
  await expect(fleet.answer(pending[0], 'approved')).rejects.toThrow('already been approved');
  expect(faults(await traceOf('Set.'))).toEqual(['set denied']);
  expect([home.lines('ledger'), (await fleet.status()).spentTodayUsd]).toEqual([[], 0.003211]);

  expect(await verifyAudit(redis, home)).toMatchObject({ ok: true, records: 12, warnings: [] });
  const audit = await listAudit(redis, home, { limit: 20 });
  expect(audit.slice(6).map(({ type, tool }) => [type, tool])).toEqual([
    ['asked', 'post'],
    ['revoke', 'wipe'],
    ['configuration', undefined],
    ['decision', 'post'],
    ['call', 'post'],
    ['denial', 'set'],
  ]);
  expect(home.lines('data/audit/0000000001.jsonl').map((line) => JSON.parse(line).v)).toEqual([
    ...Array(8).fill(4),
    ...Array(4).fill(8),
  ]);
});

// One run is archived, under an index with no summaries; another has recalled a fact, and made one call. A reminder is due.
test('a home in format 5 opens whole, and its runs are compared as of no known version', async () => {
  const script = ({ memory, results }) => `${memory} ${results[0].result}`;
  const { redis, home, fleet, traceOf } = await upgradeFrom(5, script, '[look]', '2026-12-26T20:00:00');

  expect((await traceOf('Archived.')).run).toMatchObject({ output: 'I have looked.', version: null });
  expect((await traceOf('Midway.')).run.output).toMatch(/My roses are white.*did the roses/s);
  await expect.poll(() => fleet.told('reminder')).toEqual([expect.stringContaining('Water the roses.')]);
  expect(await verifyAudit(redis, home)).toMatchObject({ ok: true });
  const compared = await compare(fleet.history, 'a');
  expect(compared.versions).toMatchObject([{ version: null, runs: 2, doneShare: 1, steps: 2 }]);

  await fleet.stop();
  await new Archive(home.runs).reindex('2026-12-26');
  expect(home.lines('data/runs/2026-12-26.index').slice(1)).toEqual([
    expect.stringMatching(/\tdone - .* look,0,\d+$/),
    expect.stringMatching(/\tdone - .* look,0,\d+$/),
  ]);
});

// One run is archived; another has a long result, which is not deflated, and money reserved for a model call.
test('a home in format 6 opens whole, and its run goes on with results of both forms', async () => {
  const script = ({ step, results }) =>
    step === 1
      ? calls(['look', { what: 'ñ'.repeat(2000) }])
      : results.map(({ result }) => result.length).join();
  const { redis, home, fleet, traceOf } = await upgradeFrom(6, script, '[look]', '2026-12-29T07:00:00');

  expect((await traceOf('Archived.')).run).toMatchObject({ output: 'I have looked.', steps: 2 });
  expect((await traceOf('Midway.')).run).toMatchObject({ outcome: 'done', output: '1054,2004' });
  expect((await fleet.status()).spentTodayUsd).toBe(0.011486);
  expect(await verifyAudit(redis, home)).toMatchObject({ ok: true });
});

// One run is archived; another came with data, and has a result that is deflated.
test('a home in format 7 opens whole, and its run goes on with its data and its labels', async () => {
  const script = ({ task, results }) => `${task.includes('A letter.')} ${results[0].result.length}`;
  const { redis, home, traceOf } = await upgradeFrom(7, script, '[look]', '2026-12-29T23:00:00');

  expect((await traceOf('Archived.')).run).toMatchObject({ output: 'I have looked.', steps: 2 });
  const { run, read } = await traceOf('Midway.');
  expect([run.outcome, run.output, read.untrusted[0]]).toEqual(['done', 'true 3004', "the task's data"]);
  expect(await verifyAudit(redis, home)).toMatchObject({ ok: true });
});

test('while an older hub runs, a command admits no run that it could not read, and the kill switch works', async () => {
  const home = makeHome({
    'arnes.yaml': 'models: { m: { provider: ollama, model: m } }',
    'agents/a.md': agentFile(),
  });
  const fleet = await startFleet(home, { script: ['Hi.'] });
  await fleet.redis.hset(keys.meta, 'v', 5);
  const cli = cliOf(home);

  for (const command of [['enqueue', 'a', 'Go.'], ['run', 'a', 'Go.'], ['worker']])
    expect(await cli.arnes(...command)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Restart it'),
    });
  expect(await cli.json('halt')).toEqual({ halted: true });
  expect(await fleet.history.newest(1)).toEqual([]);
});
