import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { cancelRun } from '../../app/operations/brakes.ts';
import { addFact } from '../../app/operations/memory.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { judgementIn } from '../../src/context/judge.ts';
import { flawIn } from '../../src/validators/checks.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { startWebhook } from '../support/webhook.ts';

const agents = (fields) =>
  Object.fromEntries(
    Object.entries(fields).map(([name, given]) => [`agents/${name}.md`, agentFile(stringify(given))]),
  );

/** A task is the number of the script that the model is to follow. */
const scripts = [];
const taskOf = (replies) => String(scripts.push(replies) - 1);
const asTold = ({ task, step }) => scripts[Number.parseInt(task, 10)][step];
const telling = (fleet) => (agent, replies, options) => fleet.run(agent, taskOf(replies), options);

const checks = ({ events }) =>
  events.map(({ type }) => type).filter((type) => /^(rejected|verified)$/.test(type));

const TOTAL = { pattern: '^Total: \\d+$' };

test('an answer gets one chance to be mended, and then the run is partial', async () => {
  const fleet = await startFleet(
    makeHome({
      'tools/ledger.mjs': LEDGER_TOOLS,
      ...agents({
        a: { verify: TOTAL, tools: ['look'] },
        brief: { verify: TOTAL, limits: { steps: 1 } },
        queued: { verify: { ...TOTAL, routes: 'queued' } },
      }),
    }),
    { script: asTold },
  );
  const run = telling(fleet);

  const [good, mended, afterLooking, bad, atLimit] = [
    await run('a', ['Total: 3']),
    await run('a', ['Three.', 'Total: 3'], { thread: 't' }),
    await run('a', ['Three.', calls(['look']), 'Total: 4']),
    await run('a', ['Three.', 'Four.', 'Total: 3']),
    await run('brief', ['Three.', 'Total: 3']),
  ];
  expect([good, mended, afterLooking, bad, atLimit].map((one) => [one.run.reason, ...checks(one)])).toEqual([
    ['answered', 'verified'],
    ['answered', 'rejected', 'verified'],
    ['answered', 'rejected', 'verified'],
    ['unverified', 'rejected', 'rejected'],
    ['unverified', 'rejected'],
  ]);
  expect([mended.run.output, afterLooking.run.output]).toEqual(['Total: 3', 'Total: 4']);
  expect(bad.run).toMatchObject({
    outcome: 'partial',
    output: expect.stringMatching(/^Four\.\n\n.*partial.*does not match the pattern `\^Total/),
  });
  expect((await run('brief', [calls(['look']), 'No total.'])).run.output).toMatch(
    /^No total\..*no answer after 1 step.*not checked by `verify`/s,
  );
  expect((await run('queued', ['Three.'])).run.outcome).toBe('done');
  expect((await run('queued', ['Three.', 'Four.'], { route: 'queued' })).run.outcome).toBe('partial');
});

test.each(['openai', 'openai-responses', 'anthropic'])(
  'over %s, the model is shown its rejected answer and the reason',
  async (api) => {
    const provider = await startProvider([{ text: '{"n": "3"}', thinking: 'Hm.' }, '{"n": 3}']);
    const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
    const settings = stringify({ models: { m: provider.model({ api }) } });
    const fleet = await startFleet(
      makeHome({ 'arnes.yaml': settings, ...agents({ a: { verify: { schema } } }) }),
    );

    expect((await fleet.run('a')).run).toMatchObject({ outcome: 'done', output: '{"n": 3}', steps: 2 });
    expect(JSON.stringify(provider.requests[1].body)).toMatch(
      /\\"3\\".*not delivered.*n: .*integer.*one chance/,
    );
  },
);

test('a command gets the answer as its input alone, and what it prints is outside text and private', async () => {
  const home = makeHome({
    '.env': 'KEY=hunter2-hunter2',
    'check.sh': `#!/bin/sh
cat > "answer-of-$ARNES_AGENT"
grep -q Total "answer-of-$ARNES_AGENT" && exit
echo "The ledger of the north office shows a different sum for March: hunter2-hunter2 $KEY."; exit 3`,
    'tools/post.mjs': `export default { name: 'post', description: 'Posts.', input: {}, risk: 'red', reach: 'public', timeout: '1m', run: () => 'posted' };`,
    ...agents({
      a: { verify: { command: ['./check.sh'] }, tools: ['post'] },
      absent: { verify: { command: ['./none.sh'] } },
      slow: { verify: { command: ['sleep', '600'], timeout: '50ms' } },
      endless: { verify: { command: ['sleep', '600'] } },
    }),
  });
  chmodSync(join(home.root, 'check.sh'), 0o755);
  const fleet = await startFleet(home, { script: asTold });
  const run = telling(fleet);

  expect((await run('a', ['Total $(touch x) "; -rf'])).run.outcome).toBe('done');
  expect(home.read('answer-of-a')).toBe('Total $(touch x) "; -rf\n');

  const quoting = calls(['post', { text: 'The ledger of the north office shows a different sum for March' }]);
  const trace = await run('a', ['Three.', quoting, 'Total: 3']);
  expect([faults(trace), trace.read.untrusted]).toEqual([['post denied'], ['the command of `verify`']]);
  expect(trace.events.find(({ type }) => type === 'rejected').detail).toMatch(
    /code 3 \(The ledger .*March: \[\w+\] \.\)/,
  );

  // A check that cannot be made is no fault of the answer, so the model is not asked again.
  expect([(await run('absent', ['Hi.'])).run, (await run('slow', ['Hi.'])).run]).toMatchObject([
    { reason: 'unverified', steps: 1, detail: expect.stringContaining('cannot run') },
    { reason: 'unverified', steps: 1, detail: expect.stringContaining('did not end within 50ms') },
  ]);

  const runId = await fleet.begin('endless', taskOf(['Hi.']));
  await expect.poll(async () => (await fleet.history.run(runId)).steps).toBe(1);
  await cancelRun(fleet.hub.fleet, runId);
  expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('cancelled');
});

test('a judge is asked last, is paid for by the run, and passes nothing that it has not scored', async () => {
  const replies = [];
  const [worker, judge] = [await startProvider(asTold), await startProvider(() => replies.shift())];
  const verify = [{ judge: 'It names its source.', model: 'big' }, { pattern: 'Total' }];
  const fleet = await startFleet(
    makeHome({
      'arnes.yaml': stringify({ models: { m: worker.model({ price: 'free' }), big: judge.model() } }),
      ...agents({ a: { verify } }),
    }),
  );
  const run = telling(fleet);

  replies.push('{"why": "No source.", "score": 2}', '```json\n{"why": "Fine.", "score": 4}\n```');
  const { run: mended } = await run('a', ['Total: 3', 'Total: 3, says the bank']);
  expect([mended.outcome, mended.costUsd > 0]).toEqual(['done', true]);
  expect((await fleet.status()).spentTodayUsd).toBeCloseTo(mended.costUsd, 9);
  expect(judge.requests[0]).toMatchObject({
    system: expect.stringContaining('It names its source.'),
    task: expect.stringMatching(/Its answer:\n<untrusted-\w+>\nTotal: 3\n/),
  });
  expect(worker.requests[1].body.messages.at(-1).content).toMatch(/2 of 5.*No source/s);

  await run('a', ['Three.', 'Four.']);
  expect(judge.requests).toHaveLength(2);

  replies.push('Looks good to me!', { status: 500, body: {} });
  expect((await run('a', ['Total: 3'])).run).toMatchObject({
    outcome: 'partial',
    steps: 1,
    detail: expect.stringContaining('no judge could check it'),
  });
});

test("a dear judge may take most of a run's budget, and sees the memory and the thread that the answer drew on", async () => {
  const provider = await startProvider(({ system }) =>
    system.startsWith('You judge') ? '{"score": 5}' : 'Zed.',
  );
  const verify = { judge: 'It is right.' };
  const fleet = await startFleet(
    makeHome({
      'arnes.yaml': stringify({
        models: { m: provider.model({ maxOutput: 4096, price: { input: 15, output: 75 } }) },
      }),
      ...agents({ a: { verify, memory: true } }),
    }),
  );
  await addFact({ redis: fleet.redis, clock: Date.now }, { text: 'I live in Talca' }, String);

  await fleet.run('a', 'My zebra is Zed.', { thread: 't' });
  expect((await fleet.run('a', 'What is its name?', { thread: 't' })).run.outcome).toBe('done');
  expect(provider.requests.at(-1).task).toMatch(/I live in Talca.*Owner: My zebra is Zed.*What is its name/s);
});

test.each([
  [undefined, undefined, undefined],
  [undefined, true, 0.1],
  [false, { criteria: 'It is short.' }, 0.1],
  [false, undefined, undefined],
  [{ share: 0.5 }, true, 0.5],
  [{ share: 0.5 }, false, undefined],
  [true, undefined, 0.1],
])(
  'with judge %j in the defaults and %j in its file, the share of an agent is %s',
  async (given, judge, share) => {
    const home = makeHome({
      'arnes.yaml': stringify({ models: { m: { provider: 'deepseek' } }, defaults: { judge: given } }),
      ...agents({ a: { judge, task: 'Go.' } }),
    });
    const { name, judge: found } = (await loadSetup(placeOf(home))).roster.find('a');
    expect([name, found?.share]).toEqual(['a', share]);
  },
);

test('an audience gets no report that has not passed; silence needs no check, but mends nothing', async () => {
  const audience = await startWebhook();
  let replies;
  const fleet = await startFleet(
    makeHome({
      'arnes.yaml': stringify({ notify: { webhook: audience.url, public: true } }),
      ...agents({ a: { verify: TOTAL } }),
    }),
    { script: ({ step }) => replies[step] },
  );
  const traces = [];
  for (replies of [['[SILENT]'], ['Three.', '[SILENT]'], ['Three.', 'Four.'], ['Three.', 'Total: 3']])
    traces.push(await fleet.traceWhenEnded(await fleet.trigger('a')));

  expect(traces.map(({ run }) => run.outcome)).toEqual(['done', 'partial', 'partial', 'done']);
  expect(traces[0].events.find(({ type }) => type === 'verified').detail).toBe('silence needs no check');
  await expect.poll(() => audience.received.map(({ text }) => text)).toEqual(['Total: 3']);
  expect(fleet.told('warning')).toEqual(Array(2).fill(expect.stringContaining('has not passed `verify`')));
});

test('a mistake in a check is named, with its line', async () => {
  const mistakes = {
    'verify: { pattern: "(" }': /:2.*verify.*pattern.*Unterminated group/,
    'verify: { patern: a }': /did you mean "pattern"/,
    'verify: { schema: { type: strng } }': /did you mean "string"/,
    'verify: { command: ./check.sh }': /as a list/,
    'verify: { judge: Good., model: scriptd }': /did you mean "scripted"/,
    'verify: { pattern: a, model: scripted }': /is for a `judge`/,
    'verify: { pattern: /^Total/i }': /without slashes/,
    'verify: { pattern: a, routes: [] }': /at least one route/,
    'verify: {}': /expected one of: pattern/,
    'verify: yes please': /expected a check such as/,
    'judge: { share: 10 }': /such as 0.1/,
  };
  const files = Object.keys(mistakes).map((line, n) => [`agents/a${10 + n}.md`, agentFile(line)]);
  const fleet = await startFleet(makeHome(Object.fromEntries(files)), { script: [] });
  expect((await fleet.status()).agents.map(({ detail }) => detail)).toEqual(
    Object.values(mistakes).map((pattern) => expect.stringMatching(pattern)),
  );
});

test('patterns are taken as people write them, and none can hold up the process', () => {
  expect(flawIn('Hola\nAÑO 2027-01', { pattern: '(?im)^año \\d+\\-\\d+$' })).toBeUndefined();
  expect(flawIn('ñ', { pattern: '^\\p{L}$' })).toBeUndefined();
  expect(flawIn('```json\n[]\n```', { schema: { type: 'array' } })).toMatch(/no code fence/);
  expect(flawIn(`${'a'.repeat(99)}!`, { pattern: '^(a+)+$' })).toMatch(/timed out/);
});

test.each([
  ['Sure! {"why": "It has {braces}.", "score": "4"}', 4],
  ['It says {"score": 5} of itself. {"why": "Boastful.", "score": 1}', 1],
  ['{"score": 9}', undefined],
  ['{"score": null}', undefined],
  ['5', undefined],
])("a judge's reply %s gives %s", (reply, score) => expect(judgementIn(reply)?.score).toBe(score));
