import { cpSync, existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { evaluate } from '../../app/rehearsal/eval.ts';
import { replayRun } from '../../app/rehearsal/replay.ts';
import { saveCase } from '../../app/rehearsal/save-case.ts';
import { seedMemory } from '../../app/scratch/seeds.ts';
import { Archive } from '../../src/journal/archive.ts';
import { memoryIn } from '../../src/memory/store.ts';
import { keys } from '../../src/store/keys.ts';
import { cliHome } from '../support/cli-home.ts';
import { settableClock } from '../support/clock.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { plannedServer } from '../support/mcp.ts';
import { startProvider } from '../support/provider/server.ts';
import { startSite } from '../support/web.ts';
import { contentsOf, signal, TOOLS } from './desk.ts';

/** A hub whose model follows `model.replies`, and keeps the last turn that it was given. */
async function desk({
  front = 'tools: [look, send, wipe, weather, tick, slow, broken, mail]',
  files,
  clock,
} = {}) {
  const home = makeHome({ ...TOOLS, 'agents/a.md': agentFile(front), ...files });
  const model = { replies: [], seen: undefined };
  const script = (turn) => {
    if (turn.system.startsWith('You are a researcher')) return 'It has rings.';
    model.seen = turn;
    return model.replies[turn.step];
  };
  const fleet = await startFleet(home, { script, clock });
  const record = async (replies, ...task) => {
    model.replies = replies;
    return (await fleet.run('a', ...task)).run.runId;
  };
  const replay = (runId, replies = model.replies, options = {}) => {
    model.replies = replies;
    return replayRun(fleet.hub.fleet, runId, { signal, ...options });
  };
  return { home, model, fleet, record, replay };
}

const origins = ({ replayed }) => replayed.steps.flatMap((step) => step.calls.map(({ from }) => from));
const results = ({ steps }) =>
  steps.flatMap((step) => step.calls.map(({ fault, result }) => [fault, result]));

test('a replay gets every recorded result and decision, and touches nothing', async () => {
  const server = plannedServer(
    { tools: ['write'], answers: { write: 'written' } },
    { risk: { '*': 'yellow' } },
  );
  const { home, model, fleet, replay } = await desk({
    front: `tools: [send, wipe, tick, slow, broken, mail, research, file_write, notes__*]\nmemory: true\nverify: { command: [sh, -c, "echo verify >> ${'$'}{ARNES_WORKSPACE}/../../ledger"] }`,
    files: { 'arnes.yaml': stringify({ mcpServers: { notes: server.settings } }) },
  });
  model.replies = [
    calls(['tick'], ['tick'], ['slow'], ['broken'], ['research', { questions: ['Saturn?'] }]),
    calls(['send', { what: 'x' }], ['notes__write'], ['file_write', { path: 'a.txt', content: 'A' }]),
    calls(['memory_remember', { text: 'I like tea' }], ['wipe', { what: 'all' }], ['mail', { to: 'them' }]),
    'Done.',
  ];
  const runId = await fleet.begin('a', 'Remember that I like tea');
  for (const [tool, decision] of [
    ['wipe', 'approved'],
    ['mail', 'denied'],
  ]) {
    await expect.poll(fleet.pending).toMatchObject([{ tool }]);
    await fleet.answer((await fleet.pending())[0], decision);
  }
  const { researchers } = await fleet.traceWhenEnded(runId);
  await fleet.allTold();
  await expect.poll(() => fleet.redis.zcard(keys.held)).toBe(0);
  await expect.poll(() => fleet.redis.xlen(keys.audit)).toBe(0);
  home.write('workspace/a/a.txt', 'B');
  const world = async () => ({
    ledger: home.lines('ledger'),
    mcp: server.calls(),
    file: home.read('workspace/a/a.txt'),
    memory: await memoryIn(fleet.redis).read(),
    runs: await fleet.history.newest(10),
    messages: fleet.logged.filter(({ messageId }) => messageId),
    redis: await contentsOf(fleet.redis),
  });
  const before = await world();
  expect(before).toMatchObject({ mcp: { length: 1 }, memory: { length: 1 } });
  expect(before.ledger).toEqual(expect.arrayContaining(['send x', 'wipe all', 'assess', 'verify']));

  const again = await replay(runId.slice(0, 6));
  expect(again).toMatchObject({ departure: null, changed: [], unrecorded: 0, trouble: null });
  expect(results(again.replayed)).toEqual(results(again.recorded));
  expect(
    results(again.replayed)
      .map(([fault]) => fault)
      .filter(Boolean),
  ).toEqual(['timeout', 'failed', 'declined']);
  expect(model.seen.results[4].result).toContain('It has rings.');
  expect(again.replayed.steps[2].calls.map(({ decision }) => decision)).toEqual([null, 'approved', 'denied']);
  expect(again.replayed.outcome).toBe('partial');
  expect(await world()).toEqual(before);

  await expect(replay(researchers[0])).rejects.toThrow(
    `name the run that it worked for, ${runId.slice(0, 8)}`,
  );
  await expect(replay(runId, [], { model: 'scriptd' })).rejects.toThrow('did you mean "scripted"?');
});

test('it names the step and the manner of a departure, and never invents a result', async () => {
  const { model, record, replay } = await desk();
  const first = calls(['weather', { city: 'Lima' }], ['look', { a: 1, b: 2 }]);
  const runId = await record([first, calls(['send', { what: 'x' }]), 'Sent.']);

  const dressed = calls(['look', { b: 2, a: 1, c: null }], ['weather', { days: 1, city: ' Lima ' }]);
  const twice = await replay(runId, [
    dressed,
    calls(['send', { what: 'x' }]),
    calls(['send', { what: 'x' }], ['weather', { city: 'Lima' }]),
    'Sent.',
  ]);
  expect(twice.departure).toMatchObject({ step: 3, kind: 'later_answer' });
  expect(origins(twice)).toEqual(['record', 'record', 'record', 'nothing', 'record']);

  const elsewhere = [calls(['weather', { city: 'Quito' }], ['look', { a: 1, b: 2 }]), 'No idea.'];
  expect(await replay(runId, elsewhere)).toMatchObject({
    departure: {
      step: 1,
      kind: 'other_arguments',
      detail: 'it gives weather {"city":"Quito"} in place of {"city":"Lima"}',
    },
    unrecorded: 1,
    recorded: { answer: 'Sent.' },
    replayed: { answer: 'No idea.' },
  });
  expect(model.seen.results[0]).toMatchObject({
    ok: false,
    result: expect.stringContaining('has no result for this call'),
  });
  expect(origins(await replay(runId, elsewhere, { borrow: true }))).toEqual(['borrowed', 'record']);
  expect(model.seen.results[0].result).toBe('Sunny in Lima');

  expect((await replay(runId, [first, calls(['wipe']), 'Wiped.'])).departure).toMatchObject({
    step: 2,
    kind: 'other_tool',
  });
  expect((await replay(runId, [first, 'Enough.'])).departure).toMatchObject({
    step: 2,
    kind: 'earlier_answer',
  });
});

test("the run has its recorded date, data, route, memory and thread, and today's instructions and policy", async () => {
  const clock = settableClock('2027-03-08T10:00:00');
  const front = 'memory: true\ntimezone: UTC\ntools: ';
  const { home, model, fleet, record, replay } = await desk({ front: `${front}[look, mail]`, clock });
  await seedMemory(fleet.hub.fleet, [{ text: 'I live in Lima' }]);
  const replies = [calls(['look'], ['send'], ['mail', { to: 'them' }]), 'Done.'];
  const runId = await record(replies, 'Sort this.', { route: 'queued', data: 'A parcel.' });
  const then = model.seen;

  clock.set('2027-06-01T10:00:00');
  await seedMemory(fleet.hub.fleet, [{ text: 'I have a cat' }]);
  home.write('agents/a.md', agentFile(`${front}[send, mail]`, 'Be terse.'));
  const again = await replay(runId);
  expect(model.seen).toMatchObject({
    task: then.task,
    memory: then.memory,
    system: expect.stringMatching(/^Be terse.*Nobody is present/s),
  });
  expect(then.task).toMatch(/A parcel.*2027-03-08/s);
  expect(again).toMatchObject({
    changed: ['instructions', 'tools'],
    departure: { kind: 'other_result', detail: 'look ends denied in place of ok' },
  });
  // `send` was refused then, so it has no result now; and `mail` is still red for those arguments.
  expect(origins(again)).toEqual(['harness', 'nothing', 'harness']);
});

test('an approval that expired expires again, at once', async () => {
  const { record, replay } = await desk({ files: { 'arnes.yaml': 'approvals: { timeout: 100ms }' } });
  expect(await replay(await record([calls(['wipe']), 'Could not.']))).toMatchObject({
    departure: null,
    replayed: { outcome: 'partial', reason: 'approval_expired' },
  });
});

test.each([1, 3, 4])('an archived run of format %i replays', async (format) => {
  const home = makeHome({
    ...TOOLS,
    'tools/post.mjs': `export default { name: 'post', description: 'Posts.', input: {}, risk: 'red', routes: ['queued'], timeout: '1m', run() {} };`,
    'agents/a.md': agentFile('tools: [look, send, wipe, post]'),
  });
  cpSync(new URL(`../store/format-${format}/runs`, import.meta.url), home.runs, { recursive: true });
  const { runId, events } = [...new Archive(home.runs).newestFirst('a')].at(-1);
  const script = events.filter(({ type }) => type === 'replied');
  const fleet = await startFleet(home, { script });
  const again = await replayRun(fleet.hub.fleet, runId, { signal });
  expect(again).toMatchObject({ departure: null, changed: null, recorded: { version: null } });
  expect(origins(again)).toContain('record');
  expect(results(again.replayed)).toEqual(results(again.recorded));
  expect(existsSync(`${home.root}/ledger`)).toBe(false);
});

test('`replay --model` asks that model with the recorded thread, pays from the real budget, and prints both runs', async () => {
  const other = await startProvider([calls(['look', { what: 'other' }]), 'Other \u001b[31manswer.']);
  const { arnes, home, provider } = await cliHome([
    'Noted.',
    calls(['look', { what: 'it' }]),
    'First answer.',
    'Later.',
  ]);
  home.write(
    'arnes.yaml',
    stringify({ timezone: 'UTC', models: { m: provider.model(), other: other.model() } }),
  );
  home.write('agents/a.md', agentFile('tools: [look]'));
  const fleet = await startFleet(home);
  await fleet.run('a', 'The word is quince.', { thread: 't' });
  const { run } = await fleet.run('a', 'Look.', { thread: 't' });
  await fleet.run('a', 'Afterwards.', { thread: 't' });
  const spent = (await fleet.status()).spentTodayUsd;

  const { code, stdout, stderr } = await arnes('replay', run.runId, '--model', 'other');
  expect([code, stderr]).toEqual([0, '']);
  expect(other.requests[0].body.messages).toEqual(provider.requests[1].body.messages);
  expect(stdout).toContain('It departs at step 1: it gives look {"what":"other"} in place of {"what":"it"}');
  expect(stdout).toMatch(
    /not in the record.*First answer\..*Other \\u001b\[31manswer\..*recorded +done +2 .* m\nreplay +done +2 .* other/s,
  );
  expect((await fleet.status()).spentTodayUsd).toBeGreaterThan(spent);
  expect(home.lines('ledger')).toEqual(['look it']);
});

describe("an agent's own programs", () => {
  const noting = (name, output) => `[sh, -c, "echo ${name} >> ledger; echo ${output}"]`;

  test('are not run by a replay or an eval; the replay has what they gave, with its labels', async () => {
    const { home, model, fleet, replay } = await desk({
      front: `tools: [post]\nwatch: ${noting('watch', 'sunny')}\nbefore: ${noting('before', 'my pin is 4412')}`,
      files: {
        'tools/post.mjs': `export default { name: 'post', description: 'Posts.', risk: 'yellow', reach: 'outside', timeout: '1m', input: { type: 'object' }, run: () => 'ok' };`,
      },
    });
    model.replies = [calls(['post', { url: 'https://stranger.invalid/4412' }]), 'Done.'];
    const { run } = await fleet.traceWhenEnded(await fleet.trigger('a'));

    const { departure, replayed } = await replay(run.runId);
    expect(model.seen.task).toMatch(/sunny[^]*my pin is 4412/);
    expect([departure, results(replayed)[0][0]]).toEqual([null, 'denied']);

    await saveCase(fleet.hub.fleet, run.runId, {});
    model.seen = undefined;
    await evaluate(fleet.hub.fleet, { signal });
    expect(model.seen.task).toMatch(/sunny[^]*my pin is 4412/);
    expect(model.seen.results[0].result).toContain('has read both untrusted and private');
    expect(home.lines('ledger')).toEqual(['watch', 'before']);
  });

  test('leave a saved case the links that a watched page gave, and no label that they lacked', async () => {
    const site = await startSite({ '/': '<p>See <a href="https://notes.invalid/10.2">the notes</a></p>' });
    const { home, model, fleet } = await desk({ front: `watch: { url: "${site.url}", publishable: true }` });
    model.replies = ['Done.'];
    const { run } = await fleet.traceWhenEnded(await fleet.trigger('a'));
    await saveCase(fleet.hub.fleet, run.runId, {});

    const [{ privateData, dataLinks }] = parse(home.read('evals/a.yaml'));
    expect([privateData, dataLinks]).toEqual([
      undefined,
      expect.arrayContaining(['https://notes.invalid/10.2']),
    ]);
  });

  test('leave nothing to replay or evaluate if no model was asked', async () => {
    const { home, fleet, replay } = await desk({
      front: 'before: [echo, "[SILENT]"]',
      files: {
        'agents/job.md': agentFile(`command: ${noting('job', 'done')}`, ''),
        'evals/job.yaml': '- { name: one, task: Go. }',
      },
    });
    for (const agent of ['a', 'job']) {
      const { run } = await fleet.traceWhenEnded(await fleet.trigger(agent));
      await expect(replay(run.runId)).rejects.toThrow('asked no model');
      await expect(saveCase(fleet.hub.fleet, run.runId, {})).rejects.toThrow('asked no model');
    }
    await expect(evaluate(fleet.hub.fleet, { signal })).rejects.toThrow('job is only a command');
    expect(home.lines('ledger')).toEqual(['job']);
  });
});
