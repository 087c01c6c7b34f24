import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { KEPT } from '../../src/executor/keep.ts';
import { unmarked } from '../../src/security/marked-block.ts';
import { keys } from '../../src/store/keys.ts';
import { documentOf, expectEachToExtendTheLast, fleetOn, paper, textOf } from '../support/context.ts';
import { calls, faults, gate } from '../support/fleet.ts';

/** The arguments with which the latest note says to read on. */
const readOn = (text) => JSON.parse(/call read_more with (\{.*?\})/.exec(text)?.[1] ?? 'null');

const toolFile = (run, name = 'huge') => ({
  [`tools/${name}.mjs`]: `export default { name: '${name}', description: 'D.', input: {}, risk: 'green', timeout: '1m', run: ${run} };`,
});

test.each([
  ['English', documentOf('everything', 200_000)],
  ['emoji and Chinese', Array.from({ length: 9000 }, (_, line) => `${line}🌞🌞漢字`).join('')],
])(
  'a model that follows the notes reads all of a long result in %s, and the prefix never changes',
  async (_what, whole) => {
    const fleet = await fleetOn(
      ({ results }) => {
        if (results.length === 0) return calls(['huge']);
        return readOn(results.at(-1)) ? calls(['read_more', readOn(results.at(-1))]) : 'Read.';
      },
      {
        agent: { tools: ['huge'], context: { result: 4000 } },
        files: toolFile(`() => ${JSON.stringify(whole)}`),
      },
    );
    expect((await fleet.run('a')).run.outcome).toBe('done');

    const results = fleet.requests.at(-1).results.map(unmarked);
    expect(results[0].length).toBeLessThanOrEqual(16_000);
    expect(results[0].endsWith(whole.slice(-500))).toBe(true);
    expect(results.map((page) => page.split('\n[arnes] ')[0]).join('')).toBe(whole);
    expectEachToExtendTheLast(fleet.requests);
  },
);

test('a search goes straight to the middle, and what is not there is an answer', async () => {
  const more = (args) => ['read_more', { id: 's00001c00', ...args }];
  const fleet = await fleetOn([
    calls(paper('x', 900_000)),
    calls(
      more({ find: 'LINE 12345 OF' }),
      more({ find: '(.*' }),
      more({ offset: 900_000 }),
      more({ id: 's00009c00' }),
    ),
    'Found.',
  ]);
  const trace = await fleet.run('a');
  expect(fleet.requests[1].results[0]).not.toContain('Line 12345 of');
  expect(fleet.requests[2].results[1]).toContain('Line 12345 of');
  expect([trace.run.outcome, faults(trace).slice(2)]).toEqual(['done', Array(3).fill('read_more not_found')]);
});

test('a search in a result that lost its middle does not claim that the text was never there', async () => {
  const fleet = await fleetOn([
    calls(paper('x', 3_000_000)),
    calls(['read_more', { id: 's00001c00', find: 'Line 40000 ' }]),
    'Gone.',
  ]);
  await fleet.run('a');
  expect(fleet.requests[2].results[1]).toMatch(/does not stand there.*2,000,000 characters were dropped/);
});

test('many long results of one step share their room, and a short one among them stays whole', async () => {
  const step = calls(...Array.from({ length: 20 }, (_, index) => paper(index, 60_000)), paper('short', 300));
  const fleet = await fleetOn([step, 'Done.'], { server: { window: 32_000 }, model: { window: 32_000 } });
  await fleet.run('a');
  const { results } = fleet.requests[1];
  expect(results.map((result) => readOn(result) !== null)).toEqual([...Array(20).fill(true), false]);
});

test("a task's data is paged too, even by an agent with no tools", async () => {
  const data = documentOf('the order', 1_000_000);
  const fleet = await fleetOn([calls(['read_more', { id: 'data', find: 'Line 15000 ' }]), 'Done.'], {
    server: { window: 128_000 },
    agent: { tools: [] },
  });
  expect((await fleet.run('a', 'Go.', { route: 'queued', data })).run.outcome).toBe('done');
  expect(readOn(fleet.requests[0].task)).toMatchObject({ id: 'data' });
  expect(fleet.requests.map((request) => textOf(request).includes('Line 15000 '))).toEqual([false, true]);
});

test('an agent with no tools is sent none while its data fits', async () => {
  const fleet = await fleetOn(['Done.'], { model: { window: 4096 }, agent: { tools: [] } });
  await fleet.run('a', 'Go.', { route: 'queued', data: documentOf('the order', 6000) });
  expect(fleet.requests).toMatchObject([
    { tools: [], task: expect.stringContaining(documentOf('the order', 6000)) },
  ]);
});

test("an owner's tool named read_more keeps its name, and the pager takes another", async () => {
  const fleet = await fleetOn(
    [calls(['read_more']), calls(['arnes_read_more', { id: 's00001c00', offset: 99_990 }]), 'Done.'],
    {
      agent: { tools: ['read_more'] },
      files: toolFile(`() => 'mine '.repeat(20_000)`, 'read_more'),
    },
  );
  await fleet.run('a');
  const { tools, results } = fleet.requests[2];
  expect(tools).toEqual(['arnes_read_more', 'read_more']);
  expect(results).toEqual([
    expect.stringContaining('call arnes_read_more'),
    expect.stringMatching(/^<untrusted-\w+>\nmine mine \n/),
  ]);
});

function heldBytes() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

test.each([
  ['text', `() => Buffer.alloc(50e6, 'fifty megabytes ').toString() + 'The end.'`],
  [
    'JSON',
    `() => ({ rows: Array.from({ length: 50_000 }, (_, row) => Buffer.alloc(1000, row + ' ').toString()), last: 'The end.' })`,
  ],
  ['an error', `() => { throw new Error(Buffer.alloc(50e6, 'fifty megabytes ').toString() + 'The end.'); }`],
])(
  'a 50 MB result, as %s, does not break the run, and stays neither in Redis nor in the heap',
  async (_what, run) => {
    const held = gate();
    const script = ['Warm.', calls(['huge'])];
    const fleet = await fleetOn(() => script.shift() ?? held.pass().then(() => 'Done.'), {
      agent: { tools: ['huge'] },
      files: toolFile(run),
    });
    await fleet.run('a');
    const before = heldBytes();

    const runId = await fleet.begin('a');
    await expect.poll(() => fleet.requests).toHaveLength(3);
    expect(await fleet.redis.memory('USAGE', keys.journal(runId), 'SAMPLES', 0)).toBeLessThan(2e6);
    await expect.poll(() => heldBytes() - before, { timeout: 5000 }).toBeLessThan(15e6);
    held.open();

    const trace = await fleet.traceWhenEnded(runId);
    expect(trace.run.output).toMatch(/^Done\./);
    expect(trace.steps[0].calls[0].result.length).toBeLessThan(KEPT.result + 200);
    expect(fleet.requests[2].results[0]).toMatch(
      /The end\..*49,[\d,]+ characters were dropped.*limit is 1,000,000/s,
    );
    await expect.poll(() => fleet.redis.exists(keys.journal(runId))).toBe(0);
  },
);

test("once a run's results reach their limit, less is kept of each", async () => {
  const fleet = await fleetOn([
    calls(...Array.from({ length: 8 }, (_, index) => paper(index, 1_000_000))),
    'Done.',
  ]);
  const { steps } = await fleet.run('a');
  const kept = steps[0].calls.map(({ result }) => Math.floor(result.length / 1000) * 1000);
  expect(kept.toSorted((a, b) => b - a)).toEqual([
    ...Array(5).fill(KEPT.result),
    ...Array(3).fill(KEPT.thereafter),
  ]);
});
