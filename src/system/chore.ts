/** Upkeep that costs nothing while there is none to do. Waking each second to find that out would be most of an idle hub's work. */
import { loopService, type Service } from './service.ts';
import { pause } from './timing.ts';

/** Calls `ring` when there may be something to do, until the function that it gives is called. */
export type Bell = (ring: () => void) => () => void;

/** A bell can miss something, so a chore is done at least this often. */
const UNRUNG_MS = 30_000;

export interface Chore {
  /** The least time between two rounds. */
  everyMs: number;
  /** With none, it never rests longer than that. */
  bells: Bell[];
  onError(this: void, error: unknown): void;
  patienceMs?: number;
}

/** Runs a task now, and again whenever a bell has rung since it last began, or it has failed. Rounds never overlap. */
export const chore = (
  { everyMs, bells, onError, patienceMs }: Chore,
  task: (signal: AbortSignal) => Promise<unknown>,
): Service =>
  loopService(async (signal) => {
    let hasRung = false;
    let wake = (): void => {};
    const ring = (): void => {
      hasRung = true;
      wake();
    };
    const leave = bells.map((bell) => bell(ring));
    signal.addEventListener('abort', () => {
      for (const stopListening of leave) stopListening();
      ring();
    });
    while (!signal.aborted) {
      hasRung = false;
      await task(signal).catch((error: unknown) => {
        ring();
        // A round that a stop does not wait for has its connection closed under it, which is no news.
        if (!(signal.aborted && patienceMs === 0)) onError(error);
      });
      await pause(everyMs, signal);
      if (hasRung || bells.length === 0) continue;
      const timer = setTimeout(ring, UNRUNG_MS);
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      clearTimeout(timer);
    }
  }, patienceMs);

/** One bell for any number of listeners. `start` runs while there are some. */
export function sharedBell(start: Bell): Bell {
  const listeners = new Set<() => void>();
  let stop: (() => void) | undefined;
  return (ring) => {
    listeners.add(ring);
    stop ??= start(() => listeners.forEach((listener) => listener()));
    return () => {
      listeners.delete(ring);
      if (listeners.size > 0) return;
      stop?.();
      stop = undefined;
    };
  };
}
