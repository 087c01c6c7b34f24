import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { claim } from '../../src/journal/lease.ts';
import { calls, faults, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';

const homeWith = (frontMatter = '', files = {}) =>
  makeHome({
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile(`tools: [look, send, set]\n${frontMatter}`),
    ...files,
  });

test('reads of one step run side by side, and writes one after another', async () => {
  const home = homeWith();
  const step = calls(
    ['look', { what: 'one', until: 'reads' }],
    ['look', { what: 'two', until: 'reads' }],
    ['send', { what: 'first', until: 'write' }],
    ['send', { what: 'second' }],
  );
  const running = (await startFleet(home, { script: [step, 'Done.'] })).run('a');

  await expect.poll(() => home.lines('ledger')).toEqual(['look one', 'look two']);
  home.write('reads', '');
  await expect.poll(() => home.lines('ledger')).toEqual(['look one', 'look two', 'send first']);
  home.write('write', '');
  expect((await running).run.outcome).toBe('done');
  expect(home.lines('ledger').at(-1)).toBe('send second');
});

describe('a run that is aborted with two calls pending', () => {
  async function abortThenResume(first, second) {
    const home = homeWith();
    const script = [calls([first, { until: 'never' }], [second, { until: 'never' }]), 'Done.'];
    const before = await startFleet(home, { script });
    const runId = await before.begin('a');
    await expect.poll(() => home.lines('ledger')).toContain(first);
    await before.abort();

    home.write('never', '');
    return {
      ...(await (await startFleet(home, { script })).traceWhenEnded(runId)),
      ledger: home.lines('ledger'),
    };
  }

  test('closes both as interrupted if the first was a write that cannot be repeated', async () => {
    const trace = await abortThenResume('send', 'set');
    expect(faults(trace)).toEqual(['send unknown', 'set interrupted']);
    for (const { result } of trace.steps[0].calls) expect(result).toContain('interrupted');
    expect(trace.run).toMatchObject({ outcome: 'partial', reason: 'unknown_effect' });
    expect(trace.ledger).toEqual(['send']);
  });

  test('makes them again if they are retryable', async () => {
    const trace = await abortThenResume('set', 'send');
    expect(trace.run.outcome).toBe('done');
    expect(trace.ledger).toEqual(['set', 'set', 'send']);
  });
});

test('a stop lets the write in flight finish, starts no other, and the next start goes on from there', async () => {
  const home = homeWith();
  const script = [calls(['send', { what: 'first', until: 'go' }], ['send', { what: 'second' }]), 'Done.'];
  const before = await startFleet(home, { script });
  const runId = await before.begin('a');
  await expect.poll(() => home.lines('ledger')).toEqual(['send first']);

  const stopping = before.stop();
  await expect.poll(() => before.redis.client('LIST')).not.toMatch(/cmd=bzpopmin/);
  home.write('go', '');
  await stopping;
  expect(home.lines('ledger')).toEqual(['send first']);

  const trace = await (await startFleet(home, { script })).traceWhenEnded(runId);
  expect(trace.run.outcome).toBe('done');
  expect(trace.events.map(({ type }) => type)).toEqual([
    'admitted',
    'started',
    'suspended',
    'resumed',
    'ended',
  ]);
  expect(home.lines('ledger')).toEqual(['send first', 'send second']);
});

test('a stop does not sit out a long wait for a rate limit, and the next start does not skip it', async () => {
  const provider = await startProvider([{ status: 429, body: {}, headers: { 'retry-after': '600' } }]);
  const home = homeWith('', { 'arnes.yaml': stringify({ models: { m: provider.model() } }) });
  const fleet = await startFleet(home);
  await fleet.begin('a');
  await expect.poll(() => fleet.logged).toContainEqual(expect.objectContaining({ waitMs: 600_000 }));
  await fleet.stop();
  expect(fleet.logged.map(({ msg }) => msg)).toContain('let go after step 0');

  const next = await startFleet(home);
  await expect.poll(() => next.logged.map(({ msg }) => msg)).toContain('resuming at step 1');
  await next.stop();
  expect(provider.requests).toHaveLength(1);
});

test('a worker whose run was claimed by another starts no write', async () => {
  const home = homeWith();
  const held = gate();
  let asked = 0;
  const script = async ({ signal }) =>
    ++asked > 1 ? 'Nothing to send.' : held.pass(signal).then(() => calls(['send']));
  const fleet = await startFleet(home, { script });
  const runId = await fleet.begin('a');
  await expect.poll(() => asked).toBe(1);

  await claim(
    { redis: fleet.redis, clock: Date.now, worker: 'another' },
    { runId, agent: 'a', concurrency: 1 },
  );
  held.open();

  expect((await fleet.traceWhenEnded(runId)).run).toMatchObject({ output: 'Nothing to send.', steps: 1 });
  expect(home.lines('ledger')).toEqual([]);
});

test('an edit between a stop and the resume does not change what stands before signed thinking', async () => {
  const provider = await startProvider([{ ...calls(['look']), thinking: 'signed' }, NEVER, 'Done.']);
  const home = homeWith('', {
    'arnes.yaml': stringify({ models: { m: provider.model({ api: 'anthropic' }) } }),
  });
  const before = await startFleet(home);
  const runId = await before.begin('a');
  await expect.poll(() => provider.requests).toHaveLength(2);
  await before.abort();

  home.write('agents/a.md', agentFile('tools: [look]', 'Quite other instructions.'));
  expect((await (await startFleet(home)).traceWhenEnded(runId)).run.outcome).toBe('done');
  expect(provider.requests[2].body).toEqual(provider.requests[1].body);
});

test('a queued run whose agent has since been removed fails, and says so', async () => {
  const home = homeWith();
  const held = gate();
  const fleet = await startFleet(home, { script: ({ signal }) => held.pass(signal).then(() => 'Done.') });
  const [, second] = [await fleet.begin('a'), await fleet.begin('a')];
  rmSync(`${home.agents}/a.md`);
  held.open();
  expect((await fleet.traceWhenEnded(second)).run).toMatchObject({
    outcome: 'failed',
    reason: 'agent_unavailable',
  });
});

test('a bug in one run ends that run, and the agent goes on', async () => {
  const fleet = await startFleet(homeWith(), {
    script: ({ task }) => (task.startsWith('Break') ? { text: 5 } : 'Done.'),
  });
  expect((await fleet.run('a', 'Break.')).run).toMatchObject({ outcome: 'failed', reason: 'internal_error' });
  expect((await fleet.run('a')).run.outcome).toBe('done');
  await expect.poll(() => fleet.logged.flatMap(({ mode }) => mode ?? [])).toEqual(['dead', 'normal']);
});
