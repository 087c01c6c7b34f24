/** What the hub and a worker share, as processes that run for months. */
import type { RunWorker } from '../../queues/worker.ts';
import { SECOND } from '../../src/config/duration.ts';
import type { StoreSettings } from '../../src/config/store-settings.ts';
import type { Redis } from '../../src/store/connection.ts';
import { inspectRights } from '../../src/store/ownership.ts';
import { explained, isRefusal } from '../../src/store/refusals.ts';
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

export async function checkRights(
  { settings, log }: { settings: StoreSettings; log: Logger },
  redis: Redis,
): Promise<void> {
  const warning = settings.redis !== undefined && (await inspectRights(redis, settings.redis));
  if (warning) log.warn(warning);
}

/** Logs each outage once, and its end; and why Redis refuses this process, if it does when it is back. */
export function reportOutages(redis: Redis, log: Logger): Service {
  let down = false;
  let told: string | undefined;
  const lost = (): void => {
    if (!down) log.warn('Lost the connection to Redis. Runs wait until it is back.');
    down = true;
  };
  const refused = (error: unknown): void => {
    const why = isRefusal(error) ? explained(error, redis.options.tls ? 'rediss:' : '') : told;
    if (why !== told) log.error(`Cannot use Redis: ${why}`);
    told = why;
  };
  const back = (): void => {
    if (down) log.warn('Redis is back.');
    [down, told] = [false, undefined];
  };
  redis.on('reconnecting', lost).on('error', refused).on('ready', back);
  return { stop: async () => void redis.off('reconnecting', lost).off('error', refused).off('ready', back) };
}
