import { Queue } from 'bullmq';
import { describe, expect, onTestFinished, test } from 'vitest';
import { admit } from '../../src/journal/admit.ts';
import { calls, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

const firstLine = (text) => text.split('\n')[0];

test("an agent's runs go one at a time, in the order in which they came", async () => {
  const events = [];
  const script = async ({ task }) => {
    events.push(`start ${firstLine(task)}`);
    await new Promise(setImmediate);
    events.push(`end ${firstLine(task)}`);
    return 'Done.';
  };
  const fleet = await startFleet(makeHome({ 'agents/a.md': agentFile() }), { script });
  const tasks = Array.from({ length: 60 }, (_, number) => `task ${number}`);

  const runIds = await Promise.all(tasks.map((task) => fleet.begin('a', task)));
  await fleet.traceWhenEnded(runIds.at(-1));

  expect(events).toEqual(tasks.flatMap((task) => [`start ${task}`, `end ${task}`]));
});

test("`concurrency` lets that many go at once, and those that wait hold none of the worker's slots", async () => {
  const home = makeHome({
    'arnes.yaml': 'concurrency: 4',
    'agents/busy.md': agentFile('concurrency: 3'),
    'agents/other.md': agentFile(),
  });
  const held = gate();
  const started = [];
  const script = async ({ task, signal }) => {
    if (task.startsWith('busy')) await (started.push(firstLine(task)), held.pass(signal));
    return 'Done.';
  };
  const fleet = await startFleet(home, { script });

  const runIds = [];
  for (let number = 0; number < 12; number++) runIds.push(await fleet.begin('busy', `busy ${number}`));
  expect((await fleet.run('other')).run.outcome).toBe('done');
  expect(new Set(started)).toEqual(new Set(['busy 0', 'busy 1', 'busy 2']));

  held.open();
  const traces = await Promise.all(runIds.map(fleet.traceWhenEnded));
  expect(traces.map(({ run }) => run.outcome)).toEqual(Array(12).fill('done'));
  expect(started).toHaveLength(12);
});

test('a run whose job was never added, or was removed by hand, still gets its turn', async () => {
  const held = gate();
  const fleet = await startFleet(makeHome({ 'agents/a.md': agentFile() }), {
    script: ({ signal }) => held.pass(signal).then(() => 'Done.'),
  });
  const queue = new Queue('runs', { connection: fleet.redis, prefix: 'arnes' });
  onTestFinished(() => queue.close());

  await admit(fleet.redis, {
    runId: 'jobless',
    at: Date.now(),
    admitted: { type: 'admitted', agent: 'a', route: 'queued', task: 'Go.' },
  });
  const second = await fleet.begin('a');
  await expect.poll(() => queue.getJobState(`run-${second}`)).toBe('delayed');
  await queue.remove(`run-${second}`);
  held.open();

  for (const runId of ['jobless', second])
    expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('done');
});

describe("when a job's lock", () => {
  async function inTheMiddleOfAWrite() {
    const home = makeHome({ 'tools/ledger.mjs': LEDGER_TOOLS, 'agents/a.md': agentFile('tools: [send]') });
    const fleet = await startFleet(home, { script: [calls(['send', { until: 'go' }]), 'Done.'] });
    const runId = await fleet.begin('a');
    await expect.poll(() => home.lines('ledger')).toEqual(['send']);
    return {
      home,
      redis: fleet.redis,
      lock: `arnes:runs:run-${runId}:lock`,
      ended: () => fleet.traceWhenEnded(runId),
    };
  }

  test('runs out, as a step of the clock makes it, the worker takes it again and the write goes on', async () => {
    const { home, redis, lock, ended } = await inTheMiddleOfAWrite();
    const token = await redis.get(lock);
    await redis.del(lock);
    await expect.poll(() => redis.get(lock)).toBe(token);
    home.write('go', '');
    expect((await ended()).run.outcome).toBe('done');
  });

  test('has gone to another worker, the write is aborted and not repeated', async () => {
    const { home, redis, lock, ended } = await inTheMiddleOfAWrite();
    await redis.set(lock, 'another:1');
    expect((await ended()).run.reason).toBe('unknown_effect');
    expect(home.lines('ledger')).toEqual(['send']);
  });
});
