import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { trigger } from '../../app/operations/submit.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

/** Runs an agent whose tool `t` has these fields, given as source, with nobody to ask. The model makes the steps, then claims success. */
async function runTool(fields, steps = [calls(['t'])], files = {}) {
  const home = makeHome({
    'tools/t.mjs': `import { z } from 'zod';
      export default { name: 't', description: 'Under test.', input: {}, risk: 'green', timeout: '5s', ${fields} };`,
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [t]'),
    ...files,
  });
  let told;
  const script = ({ step, results }) => ((told = results), steps[step] ?? 'All went well.');
  const trace = await (await startFleet(home, { script })).run('a', 'Go.', { route: 'queued' });
  return { ...trace, home, told, calls: trace.steps.flatMap((step) => step.calls) };
}

test('a tool that throws makes the run partial and is named, whatever the model claims', async () => {
  const {
    run,
    calls: [call],
    told,
  } = await runTool(`run() { throw new Error('disk on fire'); }`);

  expect(call).toMatchObject({ ok: false, risk: 'green', result: 'disk on fire' });
  expect(JSON.parse(told[0].result)).toEqual({ ok: false, kind: 'failed', error: 'disk on fire' });
  expect(run).toMatchObject({
    outcome: 'partial',
    output: "All went well.\n\n[arnes] This run's outcome is partial: t failed: disk on fire",
  });
});

test.each([
  [
    'zod',
    `input: z.object({ n: z.number(), unit: z.string().default('kg') })`,
    'n: expected a number, not "two"',
  ],
  [
    'JSON Schema',
    `input: { type: 'object', properties: { n: { type: 'number' }, unit: { default: 'kg' } }, required: ['n'] }`,
    'n: ',
  ],
])(
  'arguments are checked against a %s input, and a corrected call leaves the run done',
  async (_kind, input, complaint) => {
    const result = await runTool(`${input}, run: (args) => args`, [
      calls(['t', { n: 'two' }]),
      calls(['t', { n: 2 }]),
    ]);

    expect(result.calls[0]).toMatchObject({ fault: 'invalid', result: expect.stringContaining(complaint) });
    expect(JSON.parse(result.calls[1].result)).toEqual({ n: 2, unit: 'kg' });
    expect(result.run.outcome).toBe('done');
  },
);

test('"not found" and a made-up tool name are answers', async () => {
  const result = await runTool(
    `run() { throw Object.assign(new Error('no such note'), { kind: 'not_found' }); }`,
    [calls(['t'], ['t.get'])],
  );
  expect(result.calls.map(({ fault }) => fault)).toEqual(['not_found', 'no_such_tool']);
  expect(result.run.outcome).toBe('done');
});

test('a tool that the agent does not list is denied, with the line that would allow it', async () => {
  const { run, home } = await runTool('run() {}', [calls(['send'])]);
  expect(run).toMatchObject({
    outcome: 'partial',
    reason: 'denied',
    detail: expect.stringContaining('add it to `tools` in agents/a.md'),
  });
  expect(home.lines('ledger')).toEqual([]);
});

test('a red call is denied on the unattended routes, and only an interactive run is shown the tool', async () => {
  const home = makeHome({
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [wipe, look]'),
  });
  const fleet = await startFleet(home, { script: [calls(['wipe']), 'Wiped.'] });
  const owners = await fleet.begin('a');
  await fleet.answer(await fleet.askedBy(owners), 'denied');
  expect((await fleet.traceWhenEnded(owners)).tools).toEqual(['look', 'wipe']);
  const traces = [
    await fleet.run('a', 'Go.', { route: 'queued' }),
    await fleet.traceWhenEnded(await trigger(fleet.admissions, fleet.setup.roster, 'a', Date.now())),
  ];

  expect(traces.map(({ tools }) => tools)).toEqual([['look'], ['look']]);
  for (const { run, steps } of traces) {
    expect(steps[0].calls).toMatchObject([{ risk: 'red', ok: false, fault: 'denied' }]);
    expect(run).toMatchObject({ outcome: 'partial', reason: 'denied' });
  }
  expect(home.lines('ledger')).toEqual([]);
});

test('taking a tool out of the file holds from the next call of a run under way', async () => {
  const home = makeHome({ 'tools/ledger.mjs': LEDGER_TOOLS, 'agents/a.md': agentFile('tools: [send]') });
  const script = ({ step }) => {
    if (step === 1) home.write('agents/a.md', agentFile('tools: []'));
    return step < 2 ? calls(['send']) : 'Done.';
  };
  expect((await (await startFleet(home, { script })).run('a')).run.reason).toBe('denied');
  expect(home.lines('ledger')).toEqual(['send']);
});

test.each([
  [`assess: () => ({ risk: 'yellow' })`, 'yellow', true],
  [`risk: 'yellow', assess: async () => ({ risk: 'green' })`, 'yellow', true],
  [`assess() {}`, 'green', true],
  [`assess: () => ({ risk: 'red' })`, 'red', false],
  [`assess: () => ({ reach: 'public' })`, 'red', false],
  [`assess() { throw new Error('cannot tell'); }`, 'red', false],
  [`assess: () => ({ risk: 'purple' })`, 'red', false],
  [`reach: 'public'`, 'red', false],
])('with %s a call is %s', async (fields, risk, ok) => {
  expect((await runTool(`${fields}, run: () => 'ran'`)).calls).toMatchObject([{ risk, ok }]);
});

test('a read that times out has failed, even if it ignores its signal', async () => {
  const {
    calls: [call],
    run,
  } = await runTool(`timeout: '50ms', run: () => new Promise(() => {})`);
  expect(call).toMatchObject({ fault: 'timeout', result: 'The call timed out after 50ms.' });
  expect(run.reason).toBe('tool_failed');
});

test('a write that times out is unknown, and its tool is red for the rest of the run', async () => {
  const hang = `run: (_, { signal }) => new Promise((_done, fail) => signal.addEventListener('abort', fail))`;
  const result = await runTool(`risk: 'yellow', timeout: '50ms', ${hang}`, [calls(['t']), calls(['t'])]);

  expect(result.calls).toMatchObject([
    { fault: 'unknown', risk: 'yellow' },
    { fault: 'denied', risk: 'red' },
  ]);
  expect(result.run).toMatchObject({ outcome: 'partial', reason: 'unknown_effect' });
});

test.each([
  ['yellow', 'unknown'],
  ['green', 'transient'],
])('a %s call that loses its connection is %s', async (risk, fault) => {
  const server = createServer((request) => request.socket.destroy()).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const result = await runTool(
    `risk: '${risk}', run: () => fetch('http://127.0.0.1:${server.address().port}')`,
  );
  expect(result.calls).toMatchObject([{ fault }]);
});

test('a tool gets its context, and no secret that it returns reaches the model or the journal', async () => {
  const run = `run: (_, { agent, runId, callId, secret, progress }) => (progress(1), { agent, runId, callId, token: secret('TOKEN') })`;
  const result = await runTool(run, undefined, { '.env': "TOKEN='s3cr\"et#value'" });

  const { runId } = result.run;
  expect(JSON.parse(result.calls[0].result)).toEqual({
    agent: 'a',
    runId,
    callId: `${runId}-s00001c00`,
    token: '[secret]',
  });
  expect(JSON.stringify(result.told)).not.toContain('s3cr');
});

test('a 20 MB result is cut at the limit, and says so', async () => {
  const [{ result }] = (await runTool(`run: () => 'x'.repeat(20_000_000)`)).calls;
  expect(result).toMatch(
    /^x{900000}\n\[… dropped here …\]\nx{100000}\n\[arnes\] 19,000,000 characters were dropped/,
  );
});

test('a write whose result is not JSON still counts as made', async () => {
  const result = await runTool(`risk: 'yellow', run() { const loop = {}; loop.self = loop; return loop; }`);
  expect(result.calls).toMatchObject([
    { ok: true, result: expect.stringContaining('neither text nor JSON') },
  ]);
});

test('a Map or a Set in a result is not lost', async () => {
  expect((await runTool(`run: () => new Map([['tags', new Set([1, 2n])]])`)).calls).toMatchObject([
    { result: '{"tags":[1,"2"]}' },
  ]);
});
