import { describe, expect, test } from 'vitest';
import { classify } from '../../src/models/classify.ts';
import {
  APIS,
  asksForSummary,
  asSent,
  documentOf,
  expectEachToExtendTheLast,
  fleetOn,
  paper,
  textOf,
  turnsOf,
  typesOf,
} from '../support/context.ts';
import { calls, startFleet } from '../support/fleet.ts';
import { NEVER } from '../support/provider/server.ts';

const TASK = 'Compare the papers,  «all» of them,\nand tell me which is best. 🌞';

/** A model that makes these steps in turn, and then answers. It thinks where its API has a way to. */
function reader(steps, { summary = 'The third paper is the best so far.', api = 'openai' } = {}) {
  let made = 0;
  return (request) => {
    if (asksForSummary(request)) return summary;
    if (made === steps.length) return 'The third.';
    return { ...calls(...steps[made++]), thinking: api === 'openai' ? undefined : `thought ${made}` };
  };
}

const reading = (count, size) => Array.from({ length: count }, (_, index) => [paper(index, size)]);
const inWindow = (window, more = {}) => ({
  server: { window, ...more.server },
  model: { window, ...more.model },
});
const own = (requests) => requests.filter((request) => !asksForSummary(request));

describe.each(APIS)('through %s', (api) => {
  test('a healthy run that grows to 150k in a 200k window is never compacted, and each request extends the last', async () => {
    const fleet = await fleetOn(
      reader(reading(30), { api }),
      inWindow(200_000, { model: { api, maxOutput: 32_000 } }),
    );
    const trace = await fleet.run('a', TASK);

    expect([trace.run.outcome, typesOf(trace), fleet.provider.refused]).toEqual(['done', [], []]);
    expect(fleet.requests.at(-1).tokens).toBeGreaterThan(150_000);
    expectEachToExtendTheLast(fleet.requests);
  });

  test('a run that starts repeating itself at 60k is compacted, and keeps what it had learnt', async () => {
    const stuck = Array(3).fill([['look', { what: 'again' }]]);
    const fleet = await fleetOn(
      reader([...reading(12), ...stuck], { api }),
      inWindow(200_000, { model: { api } }),
    );
    const trace = await fleet.run('a', TASK);
    const [before, after] = own(fleet.requests).slice(-2);

    expect([trace.run.outcome, typesOf(trace)]).toEqual(['done', ['summary', 'loop']]);
    expect(before.tokens).toBeGreaterThan(60_000);
    expect(after.tokens).toBeLessThan(10_000);
    expect(after.task).toMatch(
      /The third paper is the best.*topic 0.*topic 11.*3 times.*different approach/s,
    );
    // The summary is asked for at the end of what the provider has cached.
    expectEachToExtendTheLast(fleet.requests.slice(0, -1));
  });

  test('near the end of the window, cuts fall between steps, and the task and the writes stay verbatim', async () => {
    const letter = { what: 'Querida Ana: "sí".\n'.repeat(40) };
    const pairs = Array.from({ length: 16 }, (_, index) => [
      paper(`A${index}`, 6000),
      paper(`B${index}`, 6000),
    ]);
    const fleet = await fleetOn(
      reader([[['send', letter]], ...pairs], { api }),
      inWindow(16_000, { model: { api } }),
    );
    const trace = await fleet.run('a', TASK);

    expect([trace.run.outcome, trace.run.steps, fleet.provider.refused]).toEqual(['done', 18, []]);
    expect(typesOf(trace).filter((type) => type === 'compacted').length).toBeGreaterThan(2);
    for (const { task } of fleet.requests) expect(task.slice(0, TASK.length)).toBe(TASK);
    // The model sees each step's results once, whole, before they can be compacted.
    expect(
      own(fleet.requests)
        .slice(2)
        .map(({ results }) => results.slice(-2)),
    ).toEqual(pairs.map((pair) => pair.map(([, { name, size }]) => documentOf(name, size))));
    expect(fleet.requests.at(-1).task).toContain(`send ${JSON.stringify(letter)}`);
    expect(fleet.home.read('ledger').match(/^send/gm)).toHaveLength(1);
  });

  test.each([false, true])(
    'a profile of 32k on a server of 8k is compacted and retried (terse: %s)',
    async (terse) => {
      const fleet = await fleetOn(reader(reading(12, 5000), { api }), {
        server: { window: 8192, terse },
        model: { api, window: 32_000 },
      });
      const trace = await fleet.run('a', TASK);

      expect([trace.run.outcome, trace.run.steps]).toEqual(['done', 13]);
      expect(typesOf(trace)).toContain('compacted');
      // It learns the window, and does not find it out again at each step.
      expect(fleet.provider.refused.length).toBeOneOf(terse ? [1, 2, 3] : [1]);
    },
  );
});

test('signed thinking goes back unchanged until what stands before it changes, and is then left out whole', async () => {
  const fleet = await fleetOn(
    reader(reading(7, 8000), { api: 'anthropic' }),
    inWindow(16_000, { model: { api: 'anthropic' } }),
  );
  await fleet.run('a', TASK);
  const thoughts = own(fleet.requests).map(
    (request) =>
      textOf(request)
        .match(/(?<=thought )\d+/g)
        ?.join('') ?? '',
  );
  expect(thoughts).toEqual(['', '1', '12', '123', '1234', '12345', '', '7']);
});

test("DeepSeek's reasoning goes back with the steps that a compaction keeps", async () => {
  const fleet = await fleetOn(
    reader(reading(7, 8000), { api: 'deepseek' }),
    inWindow(16_000, { server: { dialect: 'deepseek' }, model: { provider: 'deepseek' } }),
  );
  expect(typesOf(await fleet.run('a', TASK))).toContain('compacted');
  expect(turnsOf(fleet.requests.at(-1)).flatMap((turn) => turn.reasoning_content ?? [])).toEqual([
    'thought 7',
  ]);
});

test.each([
  ['fails', { status: 500, body: {} }],
  ['is empty', ''],
  ['calls a tool', calls(['send'])],
])('if the summary %s, a digest made without a model serves, and nothing is lost', async (_how, summary) => {
  const recall = [['read_more', { id: 's00001c00', offset: 4000 }]];
  const fleet = await fleetOn(reader([...reading(7, 8000), recall], { summary }), inWindow(16_000));
  const trace = await fleet.run('a', TASK);

  expect([trace.run.outcome, typesOf(trace), fleet.home.lines('ledger')]).toEqual([
    'done',
    ['summary_failed', 'compacted'],
    [],
  ]);
  expect(fleet.requests.at(-1).task).toMatch(/topic 0.*id s00001c00\)\n {2}→ Line 0 of/);
  expect(textOf(fleet.requests.at(-1))).toContain(asSent(documentOf('topic 0', 8000).slice(4000)));
  expect(trace.steps[0].calls[0].result).toBe(documentOf('topic 0', 8000));
});

test("a summary is paid for through the money gate, and counts in the run's cost", async () => {
  const fleet = await fleetOn(
    reader(reading(7, 8000)),
    inWindow(16_000, { model: { price: { input: 1, output: 0 } } }),
  );
  const { run } = await fleet.run('a', TASK);
  const counted = fleet.requests.reduce((tokens, request) => tokens + request.tokens, 0) / 1e6;
  expect(fleet.requests.filter(asksForSummary)).toHaveLength(1);
  expect([run.costUsd, (await fleet.status()).spentTodayUsd]).toEqual([
    expect.closeTo(counted, 6),
    expect.closeTo(counted, 6),
  ]);
});

test('after a restart, a compacted run sends the very request that it was sending', async () => {
  const read = reader(reading(7, 8000));
  let hangs = true;
  const fleet = await fleetOn(
    (request) => (hangs && request.task.includes('Your summary') ? NEVER : read(request)),
    inWindow(16_000),
  );
  const runId = await fleet.begin('a', TASK);
  await expect.poll(() => fleet.requests.at(-1)?.task).toContain('Your summary');
  await fleet.abort();

  hangs = false;
  expect((await (await startFleet(fleet.home)).traceWhenEnded(runId)).run.outcome).toBe('done');
  expect(fleet.requests.at(-1).body).toEqual(fleet.requests.at(-2).body);
});

describe('estimates are corrected by what the provider reports', () => {
  const compactionsAt = async (density) => {
    const fleet = await fleetOn(reader(reading(20, 4000)), inWindow(20_000, { server: { density } }));
    const trace = await fleet.run('a', TASK);
    expect([trace.run.outcome, fleet.provider.refused]).toEqual(['done', []]);
    return typesOf(trace).filter((type) => type === 'compacted').length;
  };

  test('a tokenizer that counts double is compacted in time', async () => {
    expect(await compactionsAt(2)).toBeGreaterThan(await compactionsAt(1));
  });

  test('one that counts less is left alone for longer', async () => {
    expect(await compactionsAt(0.6)).toBe(0);
  });
});

test('a server that refuses everything as too long is asked a bounded number of times', async () => {
  const tooLong = { status: 500, body: { error: { message: 'Context size has been exceeded.' } } };
  const fleet = await fleetOn([calls(paper(1)), calls(paper(2)), tooLong]);
  const { run } = await fleet.run('a', TASK);
  expect(run).toMatchObject({ outcome: 'failed', detail: expect.stringContaining('Context size') });
  expect(own(fleet.requests).length - 2).toBeOneOf([2, 3, 4, 5]);
});

test('one refusal of a short request does not shrink the window', async () => {
  const busy = { status: 500, body: { error: { message: 'Context size has been exceeded.' } } };
  const fleet = await fleetOn([busy, calls(paper(1)), 'Done.']);
  expect(typesOf(await fleet.run('a', TASK))).toEqual(['model_failed']);
  expect(fleet.requests[2].results).toEqual([documentOf('topic 1', 20_000)]);
});

test("a reply's room does not overflow a small window, though the tokenizer counts a third more", async () => {
  const fleet = await fleetOn(['Done.'], inWindow(4096, { server: { density: 1.33 } }));
  await fleet.run('a', documentOf('a long task', 3500));
  expect([fleet.requests.length, fleet.provider.refused]).toEqual([1, []]);
});

test.each(['Привет, мир, и до свидания', '今天的天气很好我们去公园'])(
  '%s, counted at four characters a token, is neither compacted early nor taken for truncated',
  async (words) => {
    const tool = `export default { name: 'say', description: 'D.', input: {}, risk: 'green', timeout: '1m', run: ({ n }) => ''.padEnd(15_000, n + ' ${words} ') };`;
    const fleet = await fleetOn(reader(Array.from({ length: 20 }, (_, n) => [['say', { n }]])), {
      model: { window: 100_000 },
      agent: { tools: ['say'] },
      files: { 'tools/say.mjs': tool },
    });
    expect(typesOf(await fleet.run('a', TASK))).toEqual([]);
    expect(fleet.requests.at(-1).tokens).toBeGreaterThan(75_000);
  },
);

test('summaries that keep failing open no breaker, and are soon not asked for', async () => {
  const fleet = await fleetOn(
    reader(reading(30, 8000), { summary: { status: 500, body: {} } }),
    inWindow(16_000),
  );
  const trace = await fleet.run('a', TASK, { route: 'queued' });
  expect(typesOf(trace).filter((type) => type === 'compacted').length).toBeGreaterThan(3);
  expect([trace.run.outcome, fleet.requests.filter(asksForSummary).length]).toEqual(['done', 2]);
  expect((await fleet.status()).breakers).toEqual([]);
});

test('a summary does not take the money that the run needs', async () => {
  const fleet = await fleetOn(reader(reading(7, 8000)), {
    ...inWindow(16_000, { model: { price: { input: 1, output: 0 } } }),
    agent: { limits: { usd: 0.075 } },
  });
  const trace = await fleet.run('a', TASK);
  expect([trace.run.outcome, typesOf(trace), fleet.requests.some(asksForSummary)]).toEqual([
    'done',
    ['summary_failed', 'compacted'],
    false,
  ]);
});

test('in a small window, 40 writes are all still listed, before any read', async () => {
  const steps = Array.from({ length: 40 }, (_, index) => [
    ['send', { what: `guest ${index}` }],
    paper(index, 600),
  ]);
  const fleet = await fleetOn(reader(steps), inWindow(4096));
  expect((await fleet.run('a', TASK)).run.outcome).toBe('done');
  expect(new Set(textOf(fleet.requests.at(-1)).match(/guest \d+/g)).size).toBe(40);
});

test('in a small window, reading again what was compacted away is no stall', async () => {
  const fleet = await fleetOn(reader([...reading(6, 3000), ...reading(6, 3000)]), inWindow(4096));
  const trace = await fleet.run('a', TASK);
  expect([trace.run.outcome, typesOf(trace).filter((type) => type === 'stalled')]).toEqual(['done', []]);
});

test('a task that is larger than the window is not sent, and the error names the setting', async () => {
  const fleet = await fleetOn(['Done.'], inWindow(8000));
  const { run } = await fleet.run('a', documentOf('everything', 50_000));
  expect([run.outcome, fleet.requests, fleet.provider.refused]).toEqual(['failed', [], []]);
  expect(run.detail).toMatch(/take about 1\d,\d+ tokens.*raise models\.m\.window/);
});

test('a window that was only assumed does not keep a long task from a server that has room', async () => {
  const fleet = await fleetOn(['Done.'], { server: { window: 32_000 }, model: { provider: 'ollama' } });
  expect((await fleet.run('a', documentOf('everything', 50_000))).run.outcome).toBe('done');
});

test('`context.steps` has a run compacted long before the end of its window', async () => {
  const fleet = await fleetOn(reader(reading(20, 4000)), { agent: { context: { steps: 6000 } } });
  expect((await fleet.run('a', TASK)).run.outcome).toBe('done');
  expect(Math.max(...own(fleet.requests).map(({ tokens }) => tokens))).toBeLessThan(7000);
});

test('a run that goes round the same papers in a small window is stopped, though each was cut from its view', async () => {
  let made = 0;
  const fleet = await fleetOn(
    (request) => (request.body.tool_choice ? 'Nothing.' : calls(paper(made++ % 8, 8000))),
    inWindow(12_000),
  );
  const { run } = await fleet.run('a', TASK);
  expect(run.reason).toBeOneOf(['loop', 'stalled']);
});

test.each([
  ["This model's maximum context length is 8192 tokens. However, you requested 9000 tokens.", 8192],
  ['prompt is too long: 250000 tokens > 200000 maximum', 200_000],
  [
    'input length and `max_tokens` exceed context limit: 199000 + 4096 > 200000, decrease input length',
    200_000,
  ],
  ['request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it', 8192],
  ['The input token count (1100000) exceeds the maximum number of tokens allowed (1048576).', 1_048_576],
  ["This endpoint's maximum context length is 131,072 tokens.", 131_072],
  ["This model's maximum prompt length is 131072 but the request contains 140000 tokens.", 131_072],
  ['The decoder prompt (length 9000) is longer than the maximum model length of 8192.', 8192],
  ['Your request exceeded model token limit: 262144', 262_144],
  ['`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs` tokens', 4096],
  ['Range of input length should be [1, 30720]', 30_720],
  ['prompt token count of 70000 exceeds the limit of 64000', 64_000],
  ['Your input exceeds the context window of this model.', undefined],
])('the window is read from %j', (message, window) => {
  expect(classify({ status: 400, error: { message } }, 0)).toMatchObject({ fault: 'overflow', window });
});
