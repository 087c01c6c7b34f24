/** OpenTelemetry's SDK. This file is loaded only when there is somewhere to export to. */
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { defaultResource, resourceFromAttributes } from '@opentelemetry/resources';
import {
  AlwaysOnSampler,
  BasicTracerProvider,
  ParentBasedSampler,
  RandomIdGenerator,
  type ReadableSpan,
  type Sampler,
  SimpleSpanProcessor,
  type SpanExporter,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace-base';
import type { Service } from '../system/service.ts';
import { rewriteTexts } from '../system/text.ts';
import type { Logger } from './log.ts';
import { OtlpProcessor } from './otlp.ts';
import type { Ids, Tracer } from './spans.ts';
import type { Export } from './trace-settings.ts';

export async function startSdk(
  settings: Export,
  redact: (text: string) => string,
  log: Logger,
): Promise<Service & { tracer: Tracer }> {
  const { otlp, batches } = settings;
  const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8')) as {
    version: string;
  };
  const random = new RandomIdGenerator();
  let wanted: Ids | undefined;
  const provider = new BasicTracerProvider({
    resource: defaultResource().merge(
      resourceFromAttributes({
        'service.name': 'arnes',
        'service.version': version,
        'host.name': hostname(),
        'process.pid': process.pid,
        ...rewriteTexts(settings.resource, redact),
      }),
    ),
    sampler: samplerOf(settings.sampler),
    idGenerator: {
      generateTraceId: () => wanted?.traceId ?? random.generateTraceId(),
      generateSpanId: () => wanted?.spanId ?? random.generateSpanId(),
    },
    spanProcessors: [
      ...(otlp ? [await OtlpProcessor.open(otlp, batches, log)] : []),
      ...(settings.console ? [new SimpleSpanProcessor(TO_STDERR)] : []),
    ],
  });
  const tracer = provider.getTracer('arnes', version);
  let stopped: Promise<void> | undefined;
  return {
    tracer: {
      takesIds: true,
      start(name, options, context, ids) {
        wanted = ids;
        return tracer.startSpan(name, options, context);
      },
    },
    stop() {
      stopped ??= provider.shutdown();
      return stopped;
    },
  };
}

function samplerOf({ followsParent, share }: Export['sampler']): Sampler {
  const root = share === 1 ? new AlwaysOnSampler() : new TraceIdRatioBasedSampler(share);
  return followsParent ? new ParentBasedSampler({ root }) : root;
}

/** The SDK's own console exporter writes to stdout, which is the command's. */
const TO_STDERR: SpanExporter = {
  export(spans, done) {
    for (const span of spans) process.stderr.write(`${JSON.stringify(lineOf(span))}\n`);
    done({ code: 0 });
  },
  shutdown: async () => {},
};

function lineOf(span: ReadableSpan) {
  const ms = ([seconds, nanos]: [number, number]): number => seconds * 1000 + nanos / 1e6;
  const { traceId, spanId } = span.spanContext();
  return {
    span: span.name,
    traceId,
    spanId,
    parentSpanId: span.parentSpanContext?.spanId,
    time: new Date(ms(span.startTime)).toISOString(),
    durationMs: ms(span.duration),
    attributes: span.attributes,
  };
}
