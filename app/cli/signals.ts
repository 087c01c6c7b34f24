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
