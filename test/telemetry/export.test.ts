import { once } from 'node:events';
import { createServer as createHttp2Server } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { trace } from '@opentelemetry/api';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { expect, onTestFinished, test } from 'vitest';
import { settingsWarnings } from '../../app/operations/settings-warnings.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { readSecrets } from '../../src/config/secrets.ts';
import { newRunId } from '../../src/journal/admit.ts';
import { redactor } from '../../src/security/redact.ts';
import { boundedText, MAX_CONTENT_CHARS } from '../../src/telemetry/content.ts';
import { Span } from '../../src/telemetry/spans.ts';
import { readTraceSettings } from '../../src/telemetry/trace-settings.ts';
import { tracingOf } from '../../src/telemetry/tracing.ts';
import { selfSigned } from '../support/certificate.ts';
import { freePort } from '../support/free-port.ts';
import { makeHome, placeOf } from '../support/home.ts';
import { startReceiver } from './receiver.ts';
import { tracingFor } from './traced-fleet.ts';

const rootIn = (home) =>
  Span.root(tracingOf({ home, redact: String }), { runId: newRunId(), agent: 'a', route: 'queued' });

async function exporting(env, files) {
  const home = makeHome(files);
  const { logged, stop } = await tracingFor(home, env);
  return { home, stop, emit: () => rootIn(home).end(), said: () => logged.map(({ msg }) => msg) };
}

test.each([
  [{ OTEL_SDK_DISABLED: 'TRUE' }],
  [{ OTEL_TRACES_EXPORTER: 'none' }],
  [{ OTEL_TRACES_SAMPLER: 'always_off' }],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: '', OTEL_SERVICE_NAME: 'alone' }],
])('with %j no span is recorded, and none is described', async (env) => {
  const receiver = await startReceiver();
  const { home, said } = await exporting({ ...receiver.env, ...env });
  const describe = () => expect.unreachable();
  const span = rootIn(home).child('child', describe).set(describe).setContent(describe);
  expect([span.isRecording, said()]).toEqual([false, []]);
});

test("the variables for traces beat those for all signals, and the home's .env beats the environment", async () => {
  const receiver = await startReceiver({ path: '/own/path' });
  const { emit, stop } = await exporting(
    {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${receiver.url}/elsewhere`,
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${receiver.url}/own/path`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json',
      OTEL_EXPORTER_OTLP_HEADERS: 'one=all, two=a%2Cb==,',
      OTEL_EXPORTER_OTLP_TRACES_HEADERS: 'one=traces',
      OTEL_RESOURCE_ATTRIBUTES: 'service.name=third,host.name=pi',
      OTEL_SERVICE_NAME: 'second',
    },
    { '.env': 'OTEL_SERVICE_NAME=first' },
  );
  emit();
  await stop();
  expect(receiver.requests[0].headers).toMatchObject({
    one: 'traces',
    two: 'a,b==',
    'content-type': 'application/json',
  });
  expect(receiver.spans).toMatchObject([{ resource: { 'service.name': 'first', 'host.name': 'pi' } }]);
});

test('a receiver behind TLS is trusted by the certificate that is named, and not otherwise', async () => {
  const identity = selfSigned();
  const receiver = await startReceiver({ create: (serve) => createHttpsServer(identity, serve) });
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url.replace('http', 'https') };
  const wary = await exporting(env);
  const trusting = await exporting(
    { ...env, OTEL_EXPORTER_OTLP_CERTIFICATE: 'ca.pem' },
    { 'ca.pem': identity.cert },
  );
  for (const { emit, stop } of [wary, trusting]) {
    emit();
    await stop();
  }
  expect([wary.said(), trusting.said()]).toEqual([[expect.stringMatching(/self.signed certificate/)], []]);
  expect(receiver.spans).toHaveLength(1);
});

test.each([
  ['EXPORTER_OTLP_PROTOCOL', 'grpc', 'grpc is not supported; use http/protobuf'],
  ['EXPORTER_OTLP_PROTOCOL', 'http/protobuff', 'did you mean "http/protobuf"?'],
  ['EXPORTER_OTLP_ENDPOINT', 'collector:4318', 'expected a URL such as'],
  ['EXPORTER_OTLP_HEADERS', 'a=b,Bearer hunter2hunter2', 'entry 2 is not of that form'],
  ['EXPORTER_OTLP_HEADERS', 'a=hunter2%0Ahunter2', 'entry 1 has a character that a header cannot have'],
  ['EXPORTER_OTLP_TIMEOUT', '10s', 'expected a whole number from 1 to 3600000'],
  ['EXPORTER_OTLP_CERTIFICATE', 'ca.pem', 'cannot read ca.pem (ENOENT)'],
  ['TRACES_EXPORTER', 'zipkin', 'expected one of: otlp, console, none'],
  ['TRACES_SAMPLER', 'always', 'did you mean "always_on"?'],
  ['TRACES_SAMPLER_ARG', '10%', 'expected a number from 0 to 1'],
  ['BSP_MAX_QUEUE_SIZE', '0', 'expected a whole number from 1'],
  ['INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT', 'everything', 'unknown value "everything"'],
])(
  'OTEL_%s=%s is named in the log and by `check`, and stops nothing but the export',
  async (name, value, why) => {
    const env = {
      ...(await startReceiver()).env,
      OTEL_TRACES_SAMPLER: 'traceidratio',
      [`OTEL_${name}`]: value,
    };
    const { home, said } = await exporting(env);
    expect(said()).toEqual([expect.stringContaining(`No traces are exported. OTEL_${name}: `)]);
    expect(said()[0]).toContain(why);
    expect(said()[0]).not.toContain('hunter2');
    expect(rootIn(home).isRecording).toBe(false);
    expect(settingsWarnings(await loadSetup(placeOf(home, { env })))).toEqual([
      { file: `OTEL_${name}`, message: expect.stringContaining(why) },
    ]);
  },
);

test("the receiver's credentials are secrets, and the other settings in .env are not", () => {
  const home = makeHome({
    '.env':
      'OTEL_SERVICE_NAME=household\nOTEL_EXPORTER_OTLP_ENDPOINT=https://me:pass%20word1@receiver.test/?key=query-key',
  });
  const headers = 'Authorization=Bearer%20the-token,x-team=the-team-key,X-Scope-OrgID=household';
  const secrets = readSecrets(home, { OTEL_EXPORTER_OTLP_HEADERS: headers }).value;
  readTraceSettings(secrets, home);
  expect(
    redactor(secrets.values)('household receiver.test the-token the-team-key pass word1 query-key'),
  ).toBe('household receiver.test [secret] [secret] [secret] [secret]');
});

test('a receiver that refuses is logged once, without its words, and once more when it is back', async () => {
  const receiver = await startReceiver();
  receiver.status = 401;
  const env = { ...receiver.env, OTEL_BSP_SCHEDULE_DELAY: '0', OTEL_EXPORTER_OTLP_HEADERS: 'key=short' };
  const { emit, said } = await exporting(env);
  for (const sent of [1, 2, 3]) {
    emit();
    await expect.poll(() => receiver.requests).toHaveLength(sent);
  }
  receiver.status = 200;
  emit();
  const { host } = new URL(receiver.url);
  await expect
    .poll(said)
    .toEqual([
      `Spans for the OTLP receiver at ${host} are being lost: it answered with HTTP 401.`,
      `The OTLP receiver at ${host} takes spans again.`,
    ]);
});

test('a receiver that never answers is sent a bounded number of spans, and a stop hangs up on it', async () => {
  const receiver = await startReceiver();
  receiver.status = 'silent';
  const { emit, said, stop } = await exporting({
    ...receiver.env,
    OTEL_EXPORTER_OTLP_TIMEOUT: '3600000',
    OTEL_BSP_EXPORT_TIMEOUT: '3600000',
    OTEL_BSP_MAX_QUEUE_SIZE: '20',
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '10',
  });
  for (let spans = 0; spans < 1000; spans++) emit();
  await stop();
  await expect.poll(() => receiver.requests.map(({ socket }) => socket.closed)).toEqual([true, true, true]);
  expect(said()).toEqual([expect.stringContaining('20 spans wait for it, which is the limit')]);
});

test('a stop does not wait for a receiver that is not there', async () => {
  const { emit, said, stop } = await exporting({
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${await freePort()}`,
  });
  emit();
  await stop();
  expect(said()).toEqual([expect.stringContaining('are being lost: connect ECONNREFUSED')]);
});

test('an endpoint that is the port for gRPC is explained', async () => {
  const server = createHttp2Server().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const { emit, said, stop } = await exporting({
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
  });
  emit();
  await stop();
  expect(said()).toEqual([expect.stringContaining("use the receiver's port for OTLP over HTTP")]);
});

test("the SDK serves its home alone: neither a scratch home nor a library's spans reach the receiver", async () => {
  const { home } = await exporting((await startReceiver()).env);
  const spans = [rootIn(home), rootIn(makeHome())];
  expect([
    ...spans.map((span) => span.isRecording),
    trace.getTracer('library').startSpan('stray').isRecording(),
  ]).toEqual([true, false, false]);
});

test('a program that has registered a provider keeps it', async () => {
  const [receiver, exporter] = [await startReceiver(), new InMemorySpanExporter()];
  trace.setGlobalTracerProvider(
    new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }),
  );
  onTestFinished(() => trace.disable());
  const { emit, stop } = await exporting(receiver.env);
  emit();
  await stop();
  trace.getTracer('program').startSpan('afterwards').end();
  expect([exporter.getFinishedSpans().map(({ name }) => name), receiver.requests]).toEqual([
    ['enqueue a', 'afterwards'],
    [],
  ]);
});

test('content is cut only after its secrets are hidden, and a long list keeps its end', () => {
  const redact = redactor(new Set(['hunter2hunter2']));
  const atTheCut = `${'x'.repeat(MAX_CONTENT_CHARS - 10)}hunter2hunter2 and more`;
  expect(boundedText(atTheCut, redact)).not.toContain('hunter');

  const text = boundedText(
    Array.from({ length: 500 }, (_, turn) => ({ turn, text: 'y'.repeat(999) })),
    redact,
  );
  expect(text.length).toBeLessThanOrEqual(MAX_CONTENT_CHARS);
  expect(JSON.parse(text).at(-1)).toEqual({ turn: 499, text: `${'y'.repeat(255)}…` });
});

test("with no receiver, another program's headers hide no everyday word", () => {
  const home = makeHome();
  const secrets = readSecrets(home, {
    OTEL_EXPORTER_OTLP_HEADERS: 'X-Env=production,api-key=the-real-key',
  }).value;
  readTraceSettings(secrets, home);
  expect(redactor(secrets.values)('production the-real-key')).toBe('production [secret]');
});
