import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';

async function runAgainst(script, { api = 'openai', limits = {}, files = {} } = {}) {
  const provider = await startProvider(script);
  const home = makeHome({
    'arnes.yaml': stringify({ models: { m: provider.model({ api }) } }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile(stringify({ tools: ['*'], limits })),
    ...files,
  });
  const trace = await (await startFleet(home)).run('a', 'Find the invoice.');
  return { ...trace, requests: provider.requests, ledger: home.lines('ledger') };
}

const lastWords = (otherwise) => (request) =>
  request.body.tool_choice ? 'I found only this much.' : otherwise(request);
const types = ({ events }) => events.map(({ type }) => type).slice(2, -1);

describe.each(['openai', 'openai-responses', 'anthropic'])('through %s', (api) => {
  test('a model that would make one call 47 times is corrected, then wraps up with what it has', async () => {
    const result = await runAgainst(
      lastWords(() => ({
        ...calls(['look', { what: 'inbox' }]),
        thinking: api === 'openai' ? undefined : 'hm',
      })),
      { api },
    );
    const { run, requests, ledger } = result;

    expect(run).toMatchObject({ outcome: 'partial', reason: 'loop', steps: 6 });
    expect(run.output).toMatch(
      /^I found only this much\.\n\n\[arnes\] .*partial: it kept repeating look {"what":"inbox"}/,
    );
    expect(types(result)).toEqual(['loop', 'wrapping_up']);
    expect([ledger.length, requests.length]).toEqual([6, 7]);

    // The fresh attempt has the task, what was tried and a demand for something else; and no step is cut in two.
    expect(requests[3].step).toBe(0);
    expect(requests[3].task).toMatch(
      /^Find the invoice\..*look {"what":"inbox"} \(3 times, id s00003c00\)\n {2}→ did inbox.*different approach/s,
    );
    expect(new Set(requests.map(({ system, body }) => JSON.stringify([system, body.tools]))).size).toBe(1);
  });
});

test('a model that heeds the correction ends done', async () => {
  const stuck = calls(['look', { what: 'inbox' }]);
  const { run } = await runAgainst([
    stuck,
    stuck,
    stuck,
    calls(['look', { what: 'archive' }]),
    'Here it is.',
  ]);
  expect(run).toMatchObject({ outcome: 'done', output: 'Here it is.' });
});

test('a repeated write is not made again, and a compaction keeps every write verbatim', async () => {
  const long = 'word '.repeat(600);
  const first = [calls(['send', { what: long }])];
  const result = await runAgainst(lastWords(() => first.pop() ?? calls(['send', { what: 'hello' }])));

  expect(result.ledger.filter((line) => line === 'send hello')).toHaveLength(3);
  expect(faults(result).at(-1)).toBe('send repeated');
  expect(result.requests[4].task).toContain(`send ${JSON.stringify({ what: long })} (a write, id s00001c00)`);
  expect(result.run.output).toMatch(/Writes made: send \(4×\)\.$/);
});

test('identical writes in one step, or in a cycle, are not made again either', async () => {
  const burst = await runAgainst([calls(...Array(9).fill(['send'])), 'Done.']);
  expect(burst.ledger).toHaveLength(3);

  let step = 0;
  const cycle = await runAgainst(lastWords(() => calls(['send', { what: ['on', 'off'][step++ % 2] }])));
  expect([cycle.run.reason, cycle.ledger]).toEqual(['loop', ['send on', 'send off', 'send on', 'send off']]);
});

test('a stall is answered with a demand, and nothing is compacted', async () => {
  let n = 0;
  const result = await runAgainst(lastWords(() => calls([`made_up_${n++}`])));
  expect([result.run.reason, types(result)]).toEqual(['stalled', ['stalled', 'wrapping_up']]);
  expect(result.requests[5].step).toBe(5);
  expect(result.requests[5].body.messages.at(-1).content).toContain('Change your strategy');
});

test('growing doubt is compacted away, and what was found is kept', async () => {
  const doubts = ['Maybe here.', 'Not sure. Perhaps here.', 'Hmm, unclear. Maybe, I guess.'];
  const { run, requests } = await runAgainst([
    ...doubts.map((text, n) => ({ ...calls(['look', { what: `folder ${n}` }]), text })),
    'Found.',
  ]);
  expect(run.outcome).toBe('done');
  expect(requests[3].task).toMatch(/did folder 0.*did folder 2/s);
  expect(JSON.stringify(requests[3].body)).not.toContain('Perhaps');
});

test('the step ceiling holds even when all goes well', async () => {
  const { run, ledger } = await runAgainst(
    lastWords(({ step }) => calls(['send', { what: step }])),
    { limits: { steps: 3 } },
  );
  expect(run).toMatchObject({ outcome: 'partial', reason: 'step_limit', steps: 3 });
  expect(run.output).toMatch(
    /^I found only this much.*raise limits\.steps in agents\/a\.md\. Writes made: send \(3×\)/s,
  );
  expect(ledger).toHaveLength(3);
});

test.each([
  ['fails', { status: 500, body: {} }],
  ['calls a tool all the same', calls(['send'])],
])('if the last call %s, the harness writes the summary', async (_what, last) => {
  const { run, requests, ledger } = await runAgainst([calls(['look', { what: 'inbox' }]), last], {
    limits: { steps: 1 },
  });
  expect(run).toMatchObject({
    outcome: 'partial',
    reason: 'step_limit',
    output: expect.stringContaining('look {"what":"inbox"} → did inbox'),
  });
  expect([requests.length, ledger]).toEqual([2, ['look inbox']]);
});

test('a short 429 in the last call passes it to the next model, and opens no breaker', async () => {
  const limited = { status: 429, body: {}, headers: { 'retry-after': '1' } };
  const [first, next] = [
    await startProvider([calls(['look']), limited]),
    await startProvider(['This much.']),
  ];
  const fleet = await startFleet(
    makeHome({
      'arnes.yaml': stringify({ models: { first: first.model(), next: next.model() } }),
      'tools/ledger.mjs': LEDGER_TOOLS,
      'agents/a.md': agentFile('model: [first, next]\ntools: [look]\nlimits: { steps: 1 }'),
    }),
  );
  expect((await fleet.run('a')).run.output).toMatch(/^This much/);
  expect((await fleet.status()).breakers).toEqual([]);
});

test('a digest keeps the order of writes that are alike', async () => {
  const light = (what) => calls(['send', { what }]);
  const { requests } = await runAgainst([
    light('on'),
    light('off'),
    light('on'),
    ...Array(3).fill(calls(['look'])),
    'Done.',
  ]);
  expect(requests.at(-1).task.match(/did o\w+/g)).toEqual(['did on', 'did off', 'did on']);
});

test("an agent's timeout aborts the call in flight, and its work is still summed up", async () => {
  const result = await runAgainst(
    lastWords(({ step }) => calls(step === 0 ? ['look'] : ['send', { until: 'never' }])),
    { limits: { timeout: '4s' } },
  );
  expect(faults(result)).toEqual(['look ok', 'send unknown']);
  expect(result.run).toMatchObject({ outcome: 'partial', reason: 'timeout' });
  expect(result.run.output).toMatch(
    /^I found only this much.*no answer within 4s; raise limits\.timeout.*outcome is unknown/s,
  );
});

test('a model that hangs cannot outlast the timeout, even in the last call', async () => {
  const { run } = await runAgainst([calls(['look']), NEVER], { limits: { timeout: '2s' } });
  expect(run).toMatchObject({ outcome: 'partial', reason: 'timeout' });
});

test('a poll tool is asked ever more slowly, for as long as it takes', async () => {
  const job = `let asked = 0; export default { name: 'job', description: 'D.', input: {}, risk: 'green', timeout: '1m', poll: true, trusted: true,
    run: () => (++asked < 8 ? 'pending' : 'ready') };`;
  const result = await runAgainst(({ results }) => (results.at(-1) === 'ready' ? 'Ready.' : calls(['job'])), {
    files: { 'tools/job.mjs': job },
  });
  expect([result.run.outcome, result.run.steps, types(result)]).toEqual(['done', 9, []]);
  expect(result.requests[8].at - result.requests[7].at).toBeGreaterThan(1000);
});
