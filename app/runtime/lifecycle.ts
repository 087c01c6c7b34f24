/** What the hub and a worker share, as processes that run for months. */
import type { RunWorker } from '../../queues/worker.ts';
import { SECOND } from '../../src/config/duration.ts';
import type { Redis } from '../../src/store/connection.ts';
import type { Service } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import type { Logger } from '../../src/telemetry/log.ts';

/** How long a stop waits for the model calls and tool calls in flight. */
export const GRACE_MS = 20 * SECOND;

export const stopWithin = (worker: RunWorker, hurry?: AbortSignal, graceMs = GRACE_MS): Service => ({
  ended: worker.ended,
  async stop() {
    const stopped = new AbortController();
    await worker.stop(pause(graceMs, AbortSignal.any([stopped.signal, ...(hurry ? [hurry] : [])])));
    stopped.abort();
  },
});

/** Logs each outage once, and its end. */
export function reportOutages(redis: Redis, log: Logger): Service {
  let down = false;
  const lost = (): void => {
    if (!down) log.warn('Lost the connection to Redis. Runs wait until it is back.');
    down = true;
  };
  const back = (): void => {
    if (down) log.warn('Redis is back.');
    down = false;
  };
  redis.on('reconnecting', lost).on('ready', back);
  return { stop: async () => void redis.off('reconnecting', lost).off('ready', back) };
}
