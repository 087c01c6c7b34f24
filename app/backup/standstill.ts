/** For a Redis that has gone back in time. The fleet may have done more than it knows of, so nothing in it goes on by itself. */
import { loseUntilNextStart } from '../../queues/cursors.ts';
import { storedEntry } from '../../src/journal/audit-entry.ts';
import { sendNews } from '../../src/journal/news.ts';
import { ringReminders } from '../../src/journal/reminders.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { holdUnendedRuns } from './held-runs.ts';
import { setAsideUnsent } from './set-aside.ts';
import { keysLike } from './target-redis.ts';

export interface Setback {
  by: 'restore' | 'repair';
  /** For the audit log. */
  detail: string;
  /** For the journal of each unended run. */
  warning: string;
}

/** No hub or worker may be running. To do it twice is harmless. */
export async function bringToStandstill(
  redis: Redis,
  { by, detail, warning }: Setback,
  now: number,
): Promise<void> {
  await redis.hset(keys.halt, 'command', now);
  await redis.xadd(keys.audit, '*', 'e', storedEntry({ at: now, type: 'halt', by, detail }));
  await loseUntilNextStart(redis);
  // A reminder that has come due meanwhile becomes news here, and is set aside with the rest.
  await ringReminders(redis, now);
  await setAsideUnsent(redis, await keysLike(redis, keys.outbox('*')), now);
  await holdUnendedRuns(redis, warning, now);
  // The disk is judged anew. An alert about it that stayed open would be in each digest, and would silence the next.
  await redis.del(keys.diskHalt);
  await sendNews(redis, { type: 'disk' });
}
