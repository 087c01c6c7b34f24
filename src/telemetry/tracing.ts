/** Decides where a home's spans go. */
import { trace } from '@opentelemetry/api';
import type { Home } from '../config/home.ts';
import { describeProblem } from '../config/problems.ts';
import type { Secrets } from '../config/secrets.ts';
import type { Service } from '../system/service.ts';
import type { Logger } from './log.ts';
import { type Tracer, type Tracing, traceIdOf } from './spans.ts';
import { readTraceSettings } from './trace-settings.ts';

interface Traced {
  home: Home;
  secrets: Secrets;
  redact(this: void, text: string): string;
  log: Logger;
}

/** The provider that the program has registered. With none, its spans are not recorded. */
const PROGRAMS_OWN: Tracer = {
  start: (name, options, context) => trace.getTracer('arnes').startSpan(name, options, context),
  takesIds: false,
};

/**
 * The SDK serves one home and is never registered as the process's. So a scratch fleet in the same process exports
 * nothing, and neither does a library that makes spans of its own.
 */
const started = new WeakMap<Home, Tracing>();

export const tracingOf = ({ home, redact }: Pick<Traced, 'home' | 'redact'>): Tracing =>
  started.get(home) ?? { tracer: PROGRAMS_OWN, redact, withContent: false };

/** Call it before the home's fleet is opened, and stop it after that has stopped. A mistaken variable stops no fleet. */
export async function startTracing({ home, secrets, redact, log }: Traced): Promise<Service> {
  const settings = readTraceSettings(secrets, home);
  if (!settings.ok) log.error(`No traces are exported. ${settings.problems.map(describeProblem).join(' ')}`);
  const { withContent = false, export: wanted } = settings.ok ? settings.value : {};
  const sdk =
    wanted && !programHasProvider()
      ? await (await import('./sdk.ts')).startSdk(wanted, redact, log)
      : undefined;
  started.set(home, { tracer: sdk?.tracer ?? PROGRAMS_OWN, redact, withContent });
  return { stop: async () => sdk?.stop() };
}

/** For a line of the log that has only the run's id. A program's own provider chooses other ids. */
export const likelyTraceId = (runId: string | undefined): string | undefined =>
  runId === undefined || programHasProvider() ? undefined : traceIdOf(runId);

/** The API stands a proxy in front of whatever is registered. Its class differs from one copy of the API to the next. */
function programHasProvider(): boolean {
  const proxy: object & { getDelegateTracer?(name: string): unknown } = trace.getTracerProvider();
  return !proxy.getDelegateTracer || proxy.getDelegateTracer('arnes') !== undefined;
}
