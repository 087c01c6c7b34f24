import { setTimeout as sleep } from 'node:timers/promises';

/** Waits, or stops waiting when the signal aborts. Never rejects. */
export const pause = (ms: number, signal?: AbortSignal): Promise<void> =>
  sleep(ms, undefined, { signal }).catch(() => {});

/** Whether the promise settles within `ms`. */
export async function within(ms: number, promise: Promise<unknown>): Promise<boolean> {
  const timer = new AbortController();
  const settled = promise.then(
    () => true,
    () => true,
  );
  const inTime = await Promise.race([settled, pause(ms, timer.signal).then(() => false)]);
  timer.abort();
  return inTime;
}

/** Stops waiting when the signal aborts, and rejects with its reason. The work itself goes on. */
export function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Gives `work` a signal that aborts with `outer`, or else after `ms`, with `late` as its reason. */
export async function withDeadline<Value>(
  { ms, late, outer }: { ms: number; late: Error; outer?: AbortSignal },
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(late), ms);
  try {
    return await work(outer ? AbortSignal.any([outer, patience.signal]) : patience.signal);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * A controller that also aborts with `outer`, which must not outlive it by much. It is for a signal that many calls
 * listen to in turn: with `AbortSignal.any`, or with no standing listener, Node keeps each call's garbage from dying young.
 */
export function controllerUnder(outer: AbortSignal): AbortController {
  const control = new AbortController();
  if (outer.aborted) control.abort(outer.reason);
  outer.addEventListener('abort', () => control.abort(outer.reason));
  control.signal.addEventListener('abort', () => {});
  return control;
}
