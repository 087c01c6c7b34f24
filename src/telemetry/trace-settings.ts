/** Reads OpenTelemetry's standard variables. The SDK would look only in `process.env`, and pass over a mistake in silence. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { expandTilde, type Home } from '../config/home.ts';
import { ConfigError, failure, type Parsed } from '../config/problems.ts';
import type { Secrets } from '../config/secrets.ts';
import { codeOf } from '../system/errors.ts';
import { Variable } from './variable.ts';

const SAMPLERS = ['always_on', 'always_off', 'traceidratio'] as const;
const CONTENT = ['false', 'no_content', 'event_only', 'true', 'span_only', 'span_and_event'];
const MOST = { ms: 3_600_000, spans: 1_000_000 };

/** Headers that say where spans belong. Their values are everyday words, which must not vanish from every text. */
const NAMES_A_PLACE = /(dataset|orgid|tenant|project|stream-name)$/i;
const NAMES_A_KEY = /auth|key|token|secret|password|team/i;

export type Export = ReturnType<typeof exportOf>;
export type Otlp = ReturnType<typeof otlpOf>;

export interface TraceSettings {
  withContent: boolean;
  /** Absent when nothing is to be exported. */
  export?: Export;
}

type Read = (name: string) => Variable;

/** This also adds the receiver's credentials to the secrets. */
export function readTraceSettings(secrets: Secrets, home: Home): Parsed<TraceSettings> {
  const read: Read = (name) => new Variable(`OTEL_${name}`, secrets);
  try {
    for (const secret of credentialsOf(read)) secrets.values.add(secret);
    if (read('SDK_DISABLED').text?.toLowerCase() === 'true')
      return { ok: true, value: { withContent: false } };

    const content = read('INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT').oneOf('value', CONTENT) ?? '';
    const withContent = /^(true|span)/.test(content);
    const named = read('TRACES_EXPORTER');
    const exporters = (named.text ?? (ofOtlp(read, 'ENDPOINT').text ? 'otlp' : 'none'))
      .split(',')
      .map((word) => named.oneOf('exporter', ['otlp', 'console', 'none'], word.trim()));
    if (exporters.includes('none')) return { ok: true, value: { withContent } };
    const to = {
      console: exporters.includes('console'),
      otlp: exporters.includes('otlp') ? otlpOf(read, home) : undefined,
    };
    return { ok: true, value: { withContent, export: exportOf(read, to, withContent) } };
  } catch (error) {
    if (error instanceof ConfigError) return failure(...error.problems);
    throw error;
  }
}

/** The variable for traces, or else the one for all signals. */
function ofOtlp(read: Read, name: string): Variable {
  const own = read(`EXPORTER_OTLP_TRACES_${name}`);
  return own.text === undefined ? read(`EXPORTER_OTLP_${name}`) : own;
}

const headersOf = (read: Read): Variable[] => [
  read('EXPORTER_OTLP_HEADERS'),
  read('EXPORTER_OTLP_TRACES_HEADERS'),
];

function credentialsOf(read: Read): string[] {
  const url = URL.parse(ofOtlp(read, 'ENDPOINT').text ?? '');
  const pairs = [...headersOf(read).flatMap((headers) => headers.pairs()), ...(url?.searchParams ?? [])];
  // Where there is no receiver, the headers are meant for some other program.
  const isSecret = (name: string): boolean =>
    url || read('TRACES_EXPORTER').text ? !NAMES_A_PLACE.test(name) : NAMES_A_KEY.test(name);
  // Of `Bearer TOKEN`, the token.
  const values = pairs.flatMap(([name, value]) => (isSecret(name) ? value.replace(/^\w+ +/, '') : []));
  return [...values, percentDecode(url?.password ?? '')].filter(Boolean);
}

function exportOf(read: Read, to: { console: boolean; otlp?: Otlp }, withContent: boolean) {
  const service = read('SERVICE_NAME').text;
  // Spans with content are up to a hundred times as large, in memory and in a request.
  const usual = withContent ? { queue: 512, batch: 64 } : { queue: 2048, batch: 512 };
  return {
    ...to,
    resource: {
      ...Object.fromEntries(read('RESOURCE_ATTRIBUTES').pairs()),
      ...(service && { 'service.name': service }),
    },
    sampler: samplerOf(read),
    batches: {
      maxQueueSize: read('BSP_MAX_QUEUE_SIZE').wholeNumber(MOST.spans) ?? usual.queue,
      maxExportBatchSize: read('BSP_MAX_EXPORT_BATCH_SIZE').wholeNumber(MOST.spans) ?? usual.batch,
      scheduledDelayMillis: read('BSP_SCHEDULE_DELAY').wholeNumber(MOST.ms, 0) ?? 5000,
      exportTimeoutMillis: read('BSP_EXPORT_TIMEOUT').wholeNumber(MOST.ms) ?? 30_000,
    },
  };
}

function samplerOf(read: Read): { followsParent: boolean; share: number } {
  const names = [...SAMPLERS, ...SAMPLERS.map((name) => `parentbased_${name}`)];
  const name = read('TRACES_SAMPLER').oneOf('sampler', names) ?? 'parentbased_always_on';
  const argument = read('TRACES_SAMPLER_ARG');
  const share = name.endsWith('ratio') ? Number(argument.text ?? 1) : Number(name.endsWith('_on'));
  if (!(share >= 0 && share <= 1)) argument.refuse('expected a number from 0 to 1');
  return { followsParent: name.startsWith('parentbased'), share };
}

function otlpOf(read: Read, home: Home) {
  const protocol = ofOtlp(read, 'PROTOCOL');
  if (protocol.text?.toLowerCase() === 'grpc')
    protocol.refuse(
      "grpc is not supported; use http/protobuf and the receiver's HTTP port, which is usually 4318",
    );
  const contentOf = (name: string): Buffer | undefined => {
    const path = ofOtlp(read, name);
    try {
      return path.text === undefined ? undefined : readFileSync(resolve(home.root, expandTilde(path.text)));
    } catch (error) {
      return path.refuse(`cannot read ${path.text} (${codeOf(error)})`);
    }
  };
  return {
    url: urlOf(ofOtlp(read, 'ENDPOINT')),
    protocol: protocol.oneOf('protocol', ['http/protobuf', 'http/json']) ?? 'http/protobuf',
    headers: Object.fromEntries(headersOf(read).flatMap(sendable)),
    timeoutMs: ofOtlp(read, 'TIMEOUT').wholeNumber(MOST.ms) ?? 10_000,
    compression: ofOtlp(read, 'COMPRESSION').oneOf('compression', ['gzip', 'none']) ?? 'none',
    tls: {
      ca: contentOf('CERTIFICATE'),
      cert: contentOf('CLIENT_CERTIFICATE'),
      key: contentOf('CLIENT_KEY'),
    },
  };
}

function urlOf(endpoint: Variable): URL {
  const url = URL.parse(endpoint.text ?? 'http://localhost:4318');
  if (!url || !/^https?:$/.test(url.protocol))
    return endpoint.refuse('expected a URL such as http://localhost:4318');
  if (!endpoint.name.includes('TRACES')) url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/traces`;
  return url;
}

function sendable(headers: Variable): [string, string][] {
  const pairs = headers.pairs();
  const bad = pairs.findIndex(
    ([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~]/.test(value),
  );
  return bad < 0 ? pairs : headers.refuse(`entry ${bad + 1} has a character that a header cannot have`);
}
