/**
 * A link over a network can die without a sign, and TCP takes a quarter of an hour to say so. This notices within
 * seconds, and connects anew. It counts its own ticks, so a process that was frozen does not blame the link.
 */
import type { Redis } from 'ioredis';
import { SECOND } from '../config/duration.ts';

/** After this many seconds with no word from Redis, a process is cut off. */
export const CUT_OFF_SECONDS = 6;

const MOST_PATIENCE_SECONDS = 60;
const CUT_OFF = 'cut off';

/** `twins` are the connections that were made from this one. They block or listen, so their own silence says nothing. */
export function watchLink(redis: Redis, twins: ReadonlySet<Redis>): void {
  let [heardBytes, silence, patience] = [0, 0, CUT_OFF_SECONDS];
  const tick = (): void => {
    const isReady = redis.status === 'ready';
    const isWaiting = redis.commandQueue.length > 0;
    if (isReady && redis.stream.bytesRead !== heardBytes) {
      [heardBytes, silence] = [redis.stream.bytesRead, 0];
      if (!isWaiting) patience = CUT_OFF_SECONDS;
      return;
    }
    if (isReady && !isWaiting) redis.ping().catch(() => {});
    if (++silence >= CUT_OFF_SECONDS) redis.emit(CUT_OFF);
    if (silence % (isReady ? patience : CUT_OFF_SECONDS) !== 0) return;
    // On a slow link a large command is silent too. It is sent again, and given longer.
    if (isReady) patience = Math.min(2 * patience, MOST_PATIENCE_SECONDS);
    redis.stream.destroy();
  };
  const timer = setInterval(tick, SECOND).unref();
  redis.once('end', () => clearInterval(timer));
  redis.on('ready', () => {
    heardBytes = 0;
    for (const twin of twins) if (twin.status !== 'wait') twin.stream?.destroy();
  });
}

/** Calls back each second for as long as this process is cut off. Gives the function that ends that. */
export function whileCutOff(redis: Redis, listener: () => void): () => void {
  redis.on(CUT_OFF, listener);
  return () => void redis.off(CUT_OFF, listener);
}
