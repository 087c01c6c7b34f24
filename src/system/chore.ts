/** Upkeep that costs nothing while there is none to do. Waking each second to find that out would be most of an idle hub's work. */
import { repeat, type Service } from './service.ts';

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
export function chore(
  { everyMs, bells, onError, patienceMs }: Chore,
  task: (signal: AbortSignal) => Promise<unknown>,
): Service {
  let hasRung = true;
  let wake = (): void => {};
  const ring = (): void => {
    hasRung = true;
    wake();
  };
  const rest = async (): Promise<void> => {
    const timer = setTimeout(ring, UNRUNG_MS);
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
    clearTimeout(timer);
  };
  const round = async (signal: AbortSignal): Promise<void> => {
    if (!hasRung && bells.length > 0) await rest();
    hasRung = false;
    if (!signal.aborted) await task(signal);
  };
  const failed = (error: unknown): void => {
    ring();
    onError(error);
  };
  const leave = bells.map((bell) => bell(ring));
  const rounds = repeat(everyMs, round, failed, patienceMs);
  return {
    ended: rounds.ended,
    stop() {
      const stopped = rounds.stop();
      for (const stopListening of leave.splice(0)) stopListening();
      ring();
      return stopped;
    },
  };
}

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
