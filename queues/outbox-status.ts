import type { Redis } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import { sum } from '../src/system/numbers.ts';

export interface OutboxStatus {
  waiting: number;
  undelivered: number;
  /** Why each destination that is failing does so. */
  errors: Record<string, string>;
}

export async function outboxStatus(redis: Redis, destinations: readonly string[]): Promise<OutboxStatus> {
  const [errors, undelivered, ...lengths] = await Promise.all([
    redis.hgetall(keys.outboxErrors),
    redis.xlen(keys.undelivered),
    ...destinations.map((name) => redis.llen(keys.outbox(name))),
  ]);
  return {
    waiting: sum(lengths),
    undelivered,
    errors: Object.fromEntries(Object.entries(errors).filter(([name]) => destinations.includes(name))),
  };
}
