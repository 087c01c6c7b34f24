import { SpanStatusCode, trace } from '@opentelemetry/api';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';

test('a run is one trace, with a span for each actor, model call and tool call, and no content', async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
  );
  onTestFinished(() => trace.disable());
  const step = {
    ...calls(['send', { what: 'PRIVATE' }], ['wipe']),
    usage: { input: 100, cached: 60, output: 7 },
  };
  const provider = await startProvider([step, 'PRIVATE answer']);
  const home = makeHome({
    'arnes.yaml': stringify({ models: { m: provider.model({ api: 'anthropic' }) } }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [send, wipe]'),
  });
  const fleet = await startFleet(home);
  const { run } = await fleet.run('a', 'PRIVATE task', { route: 'queued' });
  await fleet.stop();

  const spans = exporter.getFinishedSpans();
  const named = (name) => spans.find((span) => span.name === name);
  const parentOf = (span) =>
    spans.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId)?.name;
  expect(spans.map((span) => `${span.name} < ${parentOf(span)}`).toSorted()).toEqual([
    'chat test-model < run a',
    'chat test-model < run a',
    'enqueue a < undefined',
    'execute_tool send < run a',
    'execute_tool wipe < run a',
    'invoke_agent a < enqueue a',
    'run a < invoke_agent a',
  ]);
  expect(new Set(spans.map((span) => span.spanContext().traceId)).size).toBe(1);
  expect(named('chat test-model').attributes).toMatchObject({
    'gen_ai.provider.name': 'anthropic',
    'gen_ai.usage.input_tokens': 100,
    'gen_ai.usage.cache_read.input_tokens': 60,
  });
  expect(named('execute_tool wipe')).toMatchObject({
    status: { code: SpanStatusCode.ERROR },
    attributes: { 'error.type': 'denied' },
  });
  expect(JSON.stringify(spans.map(({ attributes, events }) => [attributes, events]))).not.toContain(
    'PRIVATE',
  );
  expect(fleet.logged).toContainEqual(
    expect.objectContaining({ agent: 'a', runId: run.runId, outcome: 'partial', steps: 2 }),
  );
});
