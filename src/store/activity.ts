import { SECOND } from '../config/duration.ts';
import { sharedBell } from '../system/chore.ts';
import type { Clock } from '../system/clock.ts';
import { remembered } from '../system/remembered.ts';
import { type Redis, script } from './connection.ts';
import { keys, PREFIX } from './keys.ts';

/** None of these exists in a fleet that has nothing to do. */
const WORK = ['lines', 'approvals', 'ended', 'scores', 'judging'] as const;

const busyScript = script(
  [...WORK, 'audit', 'remindersDue'],
  ['now'],
  `return redis.call('EXISTS', '${PREFIX}:runs:active', ${WORK.map((name) => `key.${name}`).join(', ')})
    + redis.call('XLEN', key.audit) + redis.call('ZCOUNT', key.remindersDue, '-inf', arg.now)`,
);

export const hasWork = async (redis: Redis, now: number): Promise<boolean> =>
  (await busyScript(redis, keys, { now })) !== 0;

/** Rings each second while the fleet has work of any kind. One question to Redis serves all the chores of a process. */
export const activityBell = remembered((redis: Redis, clock: Clock) =>
  sharedBell((ring) => {
    let isAsking = false;
    const ask = async (): Promise<void> => {
      isAsking = true;
      // If Redis refuses, the chores will meet the same error, and report it.
      if (await hasWork(redis, clock()).catch(() => true)) ring();
      isAsking = false;
    };
    const timer = setInterval(() => isAsking || void ask(), SECOND);
    return () => clearInterval(timer);
  }),
);
