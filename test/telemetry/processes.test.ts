import { expect, test } from 'vitest';
import { cliOf } from '../support/cli.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { ERRAND_TREE, errandHome } from './errand.ts';
import { startReceiver, treeOf } from './receiver.ts';

const linesOf = (text) =>
  text
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));

test('a receiver gets one tree for a run with two researchers and an approval, from the three processes that had a part in it', async () => {
  const receiver = await startReceiver();
  const { home, provider } = await errandHome({
    '.env': [
      `OTEL_EXPORTER_OTLP_ENDPOINT=${receiver.url}`,
      'OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20otlp-token-0123',
      'OTEL_SERVICE_NAME=household',
      'OTEL_RESOURCE_ATTRIBUTES=deployment.environment.name=the%20attic',
    ].join('\n'),
  });
  const cli = cliOf(home);

  const hub = await cli.serve();
  const { runId } = await cli.json('enqueue', 'a', 'PRIVATE task');
  const waits = () => linesOf(hub.seen.stderr).find(({ msg }) => msg.startsWith('waits for approval'));
  await expect.poll(waits).toBeDefined();
  const approvalId = waits().msg.split(' ').at(-1);
  expect((await hub.kill('SIGTERM')).code).toBe(0);
  // With no hub, the command itself works the rest of the run.
  const approved = await cli.arnes('approve', approvalId);
  expect(approved).toMatchObject({ code: 0, stderr: expect.stringContaining('PRIVATE answer') });

  const { spans, requests } = receiver;
  expect(treeOf(spans)).toEqual(ERRAND_TREE);
  expect(new Set(spans.map(({ resource }) => resource['process.pid'])).size).toBe(3);
  expect(JSON.stringify(spans)).not.toMatch(/PRIVATE|otlp-token/);
  for (const { headers } of requests)
    expect(headers).toMatchObject({
      authorization: 'Bearer otlp-token-0123',
      'content-type': 'application/x-protobuf',
    });
  for (const span of spans)
    expect(span).toMatchObject({
      traceId: waits().traceId,
      attributes: { 'arnes.run.id': runId },
      resource: { 'service.name': 'household', 'deployment.environment.name': 'the attic' },
    });

  const named = (name) => spans.filter((span) => span.name === name).toSorted((a, b) => a.start - b.start);
  const [chat] = named('chat test-model');
  expect([chat.kind, named('enqueue a')[0].kind]).toEqual(['client', 'producer']);
  expect(chat.attributes).toEqual({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'anthropic',
    'gen_ai.agent.name': 'a',
    'gen_ai.request.model': 'test-model',
    'gen_ai.request.max_tokens': provider.requests[0].body.max_tokens,
    'gen_ai.response.finish_reasons': ['tool_call'],
    'gen_ai.usage.input_tokens': 900,
    'gen_ai.usage.output_tokens': 7,
    'gen_ai.usage.cache_read.input_tokens': 600,
    'gen_ai.usage.cache_write.input_tokens': 0,
    'server.address': '127.0.0.1',
    'server.port': Number(new URL(provider.url).port),
    'arnes.run.id': runId,
    'arnes.model': 'm',
    'arnes.cost_usd': expect.closeTo((300 + 60 + 70) / 1e6, 9),
  });
  expect(named('execute_tool browse')[0].attributes).toMatchObject({
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.agent.name': 'a/researcher',
    'gen_ai.tool.name': 'browse',
    'gen_ai.tool.type': 'function',
    'arnes.risk': 'green',
  });
  const [[wait], [, resumed]] = [named('await_approval wipe'), named('invoke_agent a')];
  expect(wait.attributes).toMatchObject({
    'arnes.approval.id': approvalId,
    'arnes.approval.decision': 'approved',
    'gen_ai.tool.call.id': named('execute_tool wipe')[1].attributes['gen_ai.tool.call.id'],
  });
  expect(wait.start).toBeLessThan(wait.end);
  expect(resumed.attributes).toMatchObject({
    'gen_ai.operation.name': 'invoke_agent',
    'arnes.outcome': 'done',
    'arnes.epoch': 2,
    'gen_ai.agent.version': expect.stringMatching(/^[0-9a-f]{8}$/),
  });
});

test('the SDK is loaded only when there is somewhere to export to, and the console exporter leaves stdout to the command', async () => {
  const home = makeHome({
    'agents/a.md': agentFile('', 'Go.'),
    'arnes.yaml': 'models: {m: {provider: ollama, model: none}}',
    'census.cjs': `process.on('exit', () => require('fs').writeFileSync(__dirname + '/loaded', Object.keys(require.cache).join('\\n')));`,
  });
  const enqueue = async (env) => {
    const { arnes } = cliOf(home, { NODE_OPTIONS: `--require ${home.root}/census.cjs`, ...env });
    const { stdout, stderr } = await arnes('enqueue', 'a', 'Go.', '--json');
    const loaded = home.lines('loaded').filter((file) => /@opentelemetry\/(?!api\/)/.test(file));
    return { runId: JSON.parse(stdout).runId, stderr, loaded };
  };

  expect(await enqueue({})).toMatchObject({ stderr: '', loaded: [] });
  const { runId, stderr, loaded } = await enqueue({ OTEL_TRACES_EXPORTER: 'console' });
  expect(loaded).toContainEqual(expect.stringContaining('sdk-trace'));
  expect(linesOf(stderr)).toMatchObject([{ span: 'enqueue a', attributes: { 'arnes.run.id': runId } }]);
});
