/**
 * A run's spans. Parents are passed by hand, because actors interleave and a trace crosses processes. Attributes are
 * given as functions, which are called only for a span that is being recorded.
 */
import {
  type Span as ApiSpan,
  type Attributes,
  type Context,
  INVALID_SPAN_CONTEXT,
  isSpanContextValid,
  ROOT_CONTEXT,
  type SpanContext,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  TraceFlags,
  trace,
} from '@opentelemetry/api';
import { sha256 } from '../system/digest.ts';
import { boundedText } from './content.ts';

export { type Attributes, SpanKind };

export type Ids = Partial<Pick<SpanContext, 'traceId' | 'spanId'>>;

/** Where spans go. */
export interface Tracer {
  start(name: string, options: SpanOptions, context: Context, ids?: Ids): ApiSpan;
  /** It gives a span the ids that are asked for, so one process can send a span that another could not. */
  takesIds: boolean;
}

export interface Tracing {
  tracer: Tracer;
  redact(this: void, text: string): string;
  /** The owner has asked for prompts, replies, arguments and results. */
  withContent: boolean;
}

interface ChildOptions {
  kind?: SpanKind;
  startTime?: number;
  /** Tells it from its siblings, so that its id follows from its parent's. */
  key?: string;
  /** Attributes that all the spans below it have too. */
  handsDown?: Attributes;
}

/** It begins with the run's id, so either leads to the other. */
export const traceIdOf = (runId: string): string => runId + sha256(runId).slice(0, 16);

const spanIdOf = (seed: string): string => sha256(seed).slice(-16);

export class Span {
  readonly #tracing: Tracing;
  readonly #span: ApiSpan;
  readonly #handedDown: Attributes;
  /** Nothing at or below it is recorded. */
  readonly #isOff: boolean;

  private constructor(tracing: Tracing, span: ApiSpan, handedDown: Attributes, isOff = !span.isRecording()) {
    this.#tracing = tracing;
    this.#span = span;
    this.#handedDown = handedDown;
    this.#isOff = isOff;
  }

  /** The first span of a run's trace. */
  static root(
    tracing: Tracing,
    { runId, agent, route }: { runId: string; agent: string; route: string },
    startTime?: number,
  ): Span {
    const { tracer, redact } = tracing;
    const ids = tracer.takesIds ? { traceId: traceIdOf(runId), spanId: spanIdOf(runId) } : undefined;
    const attributes = { 'gen_ai.agent.name': redact(agent), 'arnes.run.id': runId, 'arnes.route': route };
    const options = { kind: SpanKind.PRODUCER, startTime, attributes };
    return new Span(tracing, tracer.start(`enqueue ${redact(agent)}`, options, ROOT_CONTEXT, ids), {});
  }

  /** That first span as a parent, in any process. Without a `traceparent`, its ids follow from the run's. */
  static rootOf(tracing: Tracing, runId: string, traceparent?: string): Span {
    const [, traceId = traceIdOf(runId), spanId = spanIdOf(runId), flags] = traceparent?.split('-') ?? [];
    const traceFlags = flags ? Number.parseInt(flags, 16) : TraceFlags.SAMPLED;
    return new Span(
      tracing,
      trace.wrapSpanContext({ traceId, spanId, traceFlags, isRemote: true }),
      {},
      false,
    );
  }

  /** For work that belongs to no trace. */
  static none(tracing: Tracing): Span {
    return new Span(tracing, trace.wrapSpanContext(INVALID_SPAN_CONTEXT), {});
  }

  get isRecording(): boolean {
    return this.#span.isRecording();
  }

  get traceId(): string {
    return this.#span.spanContext().traceId;
  }

  /** In W3C's form, if it is being traced. */
  get traceparent(): string | undefined {
    const context = this.#span.spanContext();
    if (!isSpanContextValid(context)) return undefined;
    return `00-${context.traceId}-${context.spanId}-${context.traceFlags.toString(16).padStart(2, '0')}`;
  }

  child(name: string, describe: () => Attributes, options: ChildOptions = {}): Span {
    if (this.#isOff) return this;
    const { tracer, redact } = this.#tracing;
    const { kind, startTime, key, handsDown } = options;
    const parent = this.#span.spanContext();
    const handedDown = { ...this.#handedDown, ...handsDown };
    const span = tracer.start(
      redact(name),
      { kind, startTime, attributes: this.#clean({ ...handedDown, ...describe() }) },
      trace.setSpanContext(ROOT_CONTEXT, parent),
      key && tracer.takesIds ? { spanId: spanIdOf(`${parent.spanId} ${key}`) } : undefined,
    );
    return new Span(this.#tracing, span, handedDown);
  }

  set(describe: () => Attributes): this {
    if (this.isRecording) this.#span.setAttributes(this.#clean(describe()));
    return this;
  }

  /** What people, models and tools wrote, as texts or JSON values. It is left out unless the owner has asked for it. */
  setContent(describe: () => Record<string, unknown>): this {
    const { withContent, redact } = this.#tracing;
    if (!withContent) return this;
    return this.set(() =>
      Object.fromEntries(
        Object.entries(describe()).map(([name, value]) => [name, boundedText(value, redact)]),
      ),
    );
  }

  addEvent(name: string, figures: Record<string, number>): void {
    this.#span.addEvent(name, figures);
  }

  /** `failure` is a code, never content. */
  end(failure?: string, endTime?: number): void {
    if (failure !== undefined)
      this.#span.setAttribute('error.type', failure).setStatus({ code: SpanStatusCode.ERROR });
    this.#span.end(endTime);
  }

  #clean(attributes: Attributes): Attributes {
    return Object.fromEntries(
      Object.entries(attributes)
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => [
          name,
          typeof value === 'string' ? this.#tracing.redact(value).toWellFormed() : value,
        ]),
    );
  }
}
