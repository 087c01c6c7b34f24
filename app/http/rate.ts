import { MINUTE, SECOND } from '../../src/config/duration.ts';
import type { Clock } from '../../src/system/clock.ts';

/** A token bucket that holds one minute's worth. Each call takes a token and gives 0, or gives the seconds until there is one. */
export function rateLimit(perMinute: number, clock: Clock): () => number {
  const msPerToken = MINUTE / perMinute;
  let [tokens, countedAt] = [perMinute, clock()];
  return () => {
    const now = clock();
    tokens = Math.min(perMinute, tokens + Math.max(0, now - countedAt) / msPerToken);
    countedAt = now;
    if (tokens < 1) return Math.ceil(((1 - tokens) * msPerToken) / SECOND);
    tokens--;
    return 0;
  };
}
