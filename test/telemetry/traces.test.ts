import { Queue } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { createRuntime, scriptedModel } from '../../app/index.ts';
import { cancelRun } from '../../app/operations/brakes.ts';
import { submit } from '../../app/operations/submit.ts';
import { openFleet } from '../../app/runtime/fleet.ts';
import { queueOptions, RUNS } from '../../queues/run-queue.ts';
import { keys } from '../../src/store/keys.ts';
import { MAX_CONTENT_CHARS } from '../../src/telemetry/content.ts';
import { cliOf } from '../support/cli.ts';
import { calls, LEDGER_TOOLS } from '../support/fleet.ts';
import { agentFile, cleanEnv, makeHome } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';
import { startReceiver, treeOf } from './receiver.ts';
import { tracedFleet } from './traced-fleet.ts';

const homeOf = (files) =>
  makeHome({
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [research, look, wipe]'),
    ...files,
  });

const ANSWERED = ['enqueue a', '  invoke_agent a', '    run a', '      chat scripted'];

/** Admits as a process does that has no tracing. */
function untraced({ setup, redis }) {
  const fleet = openFleet({ ...setup, home: { ...setup.home } }, redis);
  onTestFinished(() => fleet.queue.stop());
  return (task) => submit(fleet.admissions, { agent: 'a', task }, 'interactive');
}

test('each way in gives one whole trace, also from a process that does not trace, and a repeat gives none', async () => {
  const receiver = await startReceiver();
  const env = {
    ...receiver.env,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_COMPRESSION: 'gzip',
  };
  const fleet = await tracedFleet(homeOf(), env, { script: ['Done.'] });
  const outside = new Queue(RUNS, queueOptions(fleet.redis));
  await outside.add('any', { agent: 'a', task: 'By a job.' });
  await fleet.redis.xadd(keys.inbox, '*', 'agent', 'a', 'task', 'By the inbox.');
  await fleet.trigger('a');
  await untraced(fleet)('Untraced.');
  for (const task of ['Once.', 'Twice.']) await fleet.begin('a', task, { id: 'same' });
  const done = () => fleet.logged.filter(({ msg }) => msg === 'run done');
  await expect.poll(done).toHaveLength(5);
  await fleet.allTold();
  await outside.close();
  await fleet.finish();

  for (const { runId } of done()) expect(treeOf(receiver.of(runId))).toEqual(ANSWERED);
  expect(receiver.spans).toHaveLength(5 * ANSWERED.length);
  expect(receiver.requests[0].headers).toMatchObject({
    'content-type': 'application/json',
    'content-encoding': 'gzip',
  });
  const ofRuns = fleet.logged.filter(({ runId }) => runId);
  expect(ofRuns.some(({ messageId }) => messageId)).toBe(true);
  for (const { runId, traceId } of ofRuns) expect(traceId).toBe(receiver.of(runId)[0].traceId);
});

test('the span of a wait has its decision, whoever ended it', async () => {
  const receiver = await startReceiver();
  let ahead = 0;
  const script = [calls(['wipe']), 'Well.'];
  const fleet = await tracedFleet(homeOf(), receiver.env, { script, clock: () => Date.now() + ahead });
  const endings = {
    denied: (approval) => fleet.answer(approval, 'denied'),
    cancelled: ({ runId }) => cancelRun(fleet.hub.fleet, runId),
    expired: () => {
      ahead = 24 * 3_600_000;
    },
  };
  const runs = {};
  for (const [decision, end] of Object.entries(endings)) {
    runs[decision] = await untraced(fleet)('Wipe it.');
    await end(await fleet.askedBy(runs[decision]));
    await fleet.traceWhenEnded(runs[decision]);
  }
  await fleet.finish();

  for (const [decision, runId] of Object.entries(runs)) {
    expect(treeOf(receiver.of(runId))).not.toContain('ORPHAN');
    expect(receiver.of(runId).filter(({ name }) => name === 'await_approval wipe')).toMatchObject([
      { isError: decision === 'expired', attributes: { 'arnes.approval.decision': decision } },
    ]);
  }
  expect(treeOf(receiver.of(runs.cancelled)).at(-1)).toBe('    run a (cancelled)');
});

test('what a killed worker had sent gets its parents from the next, and the lines of a researcher carry the trace id', async () => {
  const receiver = await startReceiver();
  let researcherCalls = 0;
  const provider = await startProvider(({ body, results }) => {
    if (!JSON.stringify(body).includes('You are a researcher'))
      return results.length === 0 ? calls(['research', { questions: ['Why?'] }]) : 'Done.';
    const hiccup = { status: 503, body: {}, headers: { 'retry-after': '0' } };
    return [hiccup, NEVER][researcherCalls++] ?? 'Because.';
  });
  const home = homeOf({ 'arnes.yaml': JSON.stringify({ models: { m: provider.model() } }) });
  const env = { ...receiver.env, OTEL_BSP_SCHEDULE_DELAY: '0', ARNES_LOG_LEVEL: 'info' };
  const doomed = cliOf(home, env).start(['run', 'a', 'Go.', '--json']);
  await expect.poll(() => [researcherCalls, receiver.spans.length]).toEqual([2, 3]);
  const { stderr } = await doomed.kill('SIGKILL');
  const { traceId, attributes } = receiver.spans[0];
  const runId = attributes['arnes.run.id'];
  const line = JSON.parse(stderr.split('\n').find((one) => one.includes('model call failed')));
  expect(line).toMatchObject({ runId, traceId, researcher: expect.any(String) });

  const fleet = await tracedFleet(home, receiver.env);
  await fleet.traceWhenEnded(runId);
  await fleet.finish();
  expect(treeOf(receiver.spans)).toEqual([
    'enqueue a',
    '  invoke_agent a (worker_lost)',
    '    run a (worker_lost)',
    '      chat test-model',
    '      execute_tool research (worker_lost)',
    '        invoke_agent a/researcher (worker_lost)',
    '          chat test-model (transient)',
    '  invoke_agent a',
    '    run a',
    '      execute_tool research',
    '        invoke_agent a/researcher',
    '          chat test-model',
    '      chat test-model',
  ]);
});

test('a sampled trace is whole or absent', async () => {
  const receiver = await startReceiver();
  const env = {
    ...receiver.env,
    OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
    OTEL_TRACES_SAMPLER_ARG: '0.5',
  };
  const fleet = await tracedFleet(homeOf(), env, { script: ['Done.'] });
  const plain = openFleet({ ...fleet.setup, home: { ...fleet.setup.home } }, fleet.redis);
  const kept = [];
  for (const [side, { admissions }] of [fleet, plain].entries()) {
    const ids = [0, 1, 2, 3, 4, 5].map((digit) => `${side}${digit}`.padEnd(16, '0'));
    for (const runId of ids) await submit(admissions, { agent: 'a', task: 'Go.' }, 'queued', { runId });
    await Promise.all(ids.map(fleet.traceWhenEnded));
    kept.push(ids);
  }
  await plain.queue.stop();
  await fleet.finish();
  for (const ids of kept)
    expect(new Set(ids.map((runId) => treeOf(receiver.of(runId)).join()))).toEqual(
      new Set(['', ANSWERED.join()]),
    );
});

test('content that is asked for comes in the attributes of the conventions, bounded, and without secrets', async () => {
  const receiver = await startReceiver();
  const home = homeOf({
    '.env': 'TOKEN=hunter2hunter2\nOTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=true',
  });
  const script = [calls(['look', { what: 'the roof' }], ['made_up_name']), 'It is hunter2hunter2.'];
  const fleet = await tracedFleet(home, receiver.env, { script });
  await fleet.run('a', `Look. ${'"ñ"\n'.repeat(10_000)}`, { thread: 'roof' });
  await fleet.finish();

  const last = (name) => receiver.spans.findLast((span) => span.name === name).attributes;
  const chat = last('chat scripted');
  expect(chat['gen_ai.conversation.id']).toBe('a/roof');
  expect(JSON.parse(chat['gen_ai.system_instructions'])).toEqual([
    { type: 'text', content: expect.stringContaining('You are a test agent.') },
  ]);
  expect(JSON.parse(chat['gen_ai.input.messages'])).toMatchObject([
    { role: 'user', parts: [{ type: 'text', content: expect.stringMatching(/Look\..*…$/s) }] },
    {
      role: 'assistant',
      parts: [{ type: 'text' }, { type: 'tool_call', name: 'look', arguments: { what: 'the roof' } }, {}],
    },
    {
      role: 'tool',
      parts: [{ type: 'tool_call_response', response: expect.stringContaining('did the roof') }],
    },
    { role: 'tool' },
  ]);
  expect(JSON.parse(chat['gen_ai.output.messages'])).toEqual([
    { role: 'assistant', parts: [{ type: 'text', content: 'It is [secret].' }], finish_reason: 'stop' },
  ]);
  expect(last('execute_tool look')).toMatchObject({
    'gen_ai.tool.call.arguments': '{"what":"the roof"}',
    'gen_ai.tool.call.result': 'did the roof',
  });
  expect(last('execute_tool unknown')).toMatchObject({
    'gen_ai.tool.name': 'unknown',
    'error.type': 'no_such_tool',
  });
  expect(last('invoke_agent a')['gen_ai.output.messages']).toContain('It is [secret].');
  const values = receiver.spans.flatMap(({ attributes }) => Object.values(attributes).map(String));
  expect(values.filter((value) => value.length > MAX_CONTENT_CHARS || value.includes('hunter2'))).toEqual([]);
});

test("a runtime in the owner's own program exports its runs, and sends the last spans as it stops", async () => {
  const receiver = await startReceiver();
  const runtime = createRuntime({
    home: homeOf().root,
    env: { ...cleanEnv, ...receiver.env },
    models: { m: scriptedModel(['Done.']) },
  });
  onTestFinished(() => runtime.stop());
  await runtime.start();

  const { runId } = await runtime.enqueue({ agent: 'a', task: 'Go.' });
  await runtime.wait(runId);
  await runtime.stop();

  expect(treeOf(receiver.of(runId))).toEqual(ANSWERED);
});

test("a run's checks and its score are in its trace, and a secret is in no resource", async () => {
  const receiver = await startReceiver();
  const home = homeOf({
    '.env': 'KEY=hunter2-hunter2',
    'agents/a.md': agentFile('verify: { command: ["true"] }\njudge: { share: 1 }'),
  });
  const env = { ...receiver.env, OTEL_RESOURCE_ATTRIBUTES: 'note=hunter2-hunter2' };
  const fleet = await tracedFleet(home, env, { script: () => '{"score": 4}' });
  const { runId, admittedAt } = (await fleet.run('a')).run;
  await expect
    .poll(() => fleet.history.scoresOf([{ runId, admittedAt: Date.parse(admittedAt) }]))
    .toHaveLength(1);
  await fleet.finish();

  const spans = receiver.of(runId);
  expect(treeOf(spans)).toEqual([...ANSWERED, '      verify command', '  score a', '    chat scripted']);
  expect(spans.find(({ name }) => name === 'score a')).toMatchObject({
    attributes: { 'arnes.score': 4, 'arnes.run.id': runId },
    resource: { note: '[secret]' },
  });
});
