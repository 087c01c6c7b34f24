/** Sends spans to a receiver in batches. Whatever the receiver does, no run waits for it, and a stop only briefly. */
import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import type { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import {
  BatchSpanProcessor,
  type ReadableSpan,
  type SpanExporter,
  type SpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { formatDuration, SECOND } from '../config/duration.ts';
import { codeOf, messageOf, neverConnected, propertyOf } from '../system/errors.ts';
import { count, oneLine } from '../system/text.ts';
import { within } from '../system/timing.ts';
import type { Logger } from './log.ts';
import type { Export, Otlp } from './trace-settings.ts';

const FLUSH_MS = 3 * SECOND;

type Options = NonNullable<ConstructorParameters<typeof OTLPTraceExporter>[0]>;
type Exporter = new (options: Options) => SpanExporter;

const EXPORTERS: Record<Otlp['protocol'], () => Promise<{ OTLPTraceExporter: Exporter }>> = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
};

export class OtlpProcessor implements SpanProcessor {
  readonly #batches: BatchSpanProcessor;
  readonly #host: string;
  readonly #log: Logger;
  readonly #mostWaiting: number;
  readonly #closing = new AbortController();
  #waiting = 0;
  #isLosing = false;
  #onUnreachable?: (error: unknown) => void;

  static async open(otlp: Otlp, batches: Export['batches'], log: Logger): Promise<OtlpProcessor> {
    return new OtlpProcessor((await EXPORTERS[otlp.protocol]()).OTLPTraceExporter, otlp, batches, log);
  }

  private constructor(Exporter: Exporter, otlp: Otlp, batches: Export['batches'], log: Logger) {
    this.#host = otlp.url.host;
    this.#log = log;
    this.#mostWaiting = batches.maxQueueSize;
    const exporter = new Exporter({
      url: otlp.url.href,
      headers: otlp.headers,
      timeoutMillis: otlp.timeoutMs,
      compression: otlp.compression as Options['compression'],
      httpAgentOptions: () => this.#agentFor(otlp),
    });
    const watched: SpanExporter = {
      export: (spans, done) => {
        this.#waiting -= spans.length;
        exporter.export(spans, (result) => {
          if (result.error) this.#losing(whyFailed(result.error));
          else if (this.#waiting < batches.maxExportBatchSize) this.#caughtUp();
          done(result);
        });
      },
      shutdown: () => exporter.shutdown(),
    };
    this.#batches = new BatchSpanProcessor(watched, { ...batches });
  }

  onStart(): void {}

  onEnd(span: ReadableSpan): void {
    if (this.#waiting >= this.#mostWaiting) {
      this.#losing(`${count(this.#waiting, 'span')} wait for it, which is the limit`);
      return;
    }
    this.#waiting++;
    this.#batches.onEnd(span);
  }

  forceFlush(): Promise<void> {
    return this.#batches.forceFlush();
  }

  /** The exporter would try a receiver that is not there for its whole timeout, and a command cannot wait for that. */
  async shutdown(): Promise<void> {
    const unreachable = new Promise((resolve) => {
      this.#onUnreachable = resolve;
    }).then((error) => this.#losing(whyFailed(error)));
    if (!(await within(FLUSH_MS, Promise.race([this.#batches.shutdown(), unreachable]))))
      this.#losing(`it took no more within ${formatDuration(FLUSH_MS)} of the stop`);
    this.#closing.abort();
  }

  /** Its sockets close with this processor, so that none keeps a program from ending. */
  #agentFor({ url, tls }: Otlp): HttpAgent {
    const options = { keepAlive: true, signal: this.#closing.signal, ...tls };
    const agent = url.protocol === 'https:' ? new HttpsAgent(options) : new HttpAgent(options);
    const connect = agent.createConnection.bind(agent);
    agent.createConnection = (...args) => {
      // This ends the exporter's retries.
      options.signal.throwIfAborted();
      return connect(...args)?.on('error', (error) => neverConnected(error) && this.#onUnreachable?.(error));
    };
    return agent;
  }

  /** One line for each outage. */
  #losing(why: string): void {
    if (!this.#isLosing && !this.#closing.signal.aborted)
      this.#log.warn(`Spans for the OTLP receiver at ${this.#host} are being lost: ${why}.`);
    this.#isLosing = true;
  }

  #caughtUp(): void {
    if (this.#isLosing) this.#log.info(`The OTLP receiver at ${this.#host} takes spans again.`);
    this.#isLosing = false;
  }
}

/** What the receiver wrote is left out: it may repeat a header. */
function whyFailed(error: unknown): string {
  const status = propertyOf(error, 'code');
  if (typeof status === 'number') return `it answered with HTTP ${status}`;
  // So it goes when the endpoint is the port for gRPC.
  if (codeOf(error)?.startsWith('HPE_'))
    return "it does not speak HTTP/1.1; use the receiver's port for OTLP over HTTP";
  return oneLine(messageOf(error), 200);
}
