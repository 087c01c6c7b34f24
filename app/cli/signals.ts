import type { Redact } from '../../src/security/redact.ts';
import { messageOf, propertyOf } from '../../src/system/errors.ts';
import type { Logger } from '../../src/telemetry/log.ts';

/** Under `npm start`, one Ctrl-C arrives twice: from the terminal, and again from npm. */
const ECHO_MS = 300;

/** The first SIGINT, SIGTERM or SIGHUP asks for an orderly stop, and the second for a quick one. */
export function stopSignals(): { stop: AbortSignal; hurry: AbortSignal } {
  const [stop, hurry] = [new AbortController(), new AbortController()];
  let firstAt = 0;
  const receive = (): void => {
    if (!stop.signal.aborted) firstAt = performance.now();
    else if (performance.now() - firstAt > ECHO_MS) hurry.abort();
    stop.abort();
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, receive);
  return { stop: stop.signal, hurry: hurry.signal };
}

/** One tool's forgotten promise or timer must not bring down the other agents. Every run's state is in its journal. */
export function surviveStrayErrors(log: Logger, redact: Redact): void {
  const note = (error: unknown): void => {
    const stack = propertyOf(error, 'stack');
    log.error(
      { stack: typeof stack === 'string' ? redact(stack) : undefined },
      `stray error: ${redact(messageOf(error))}`,
    );
  };
  process.on('unhandledRejection', note).on('uncaughtException', note);
}
