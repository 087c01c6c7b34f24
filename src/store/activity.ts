import { SECOND } from '../config/duration.ts';
import { sharedBell } from '../system/chore.ts';
import type { Clock } from '../system/clock.ts';
import { remembered } from '../system/remembered.ts';
import { type Redis, script } from './connection.ts';
import { keys, PREFIX } from './keys.ts';

/** None of these exists in a fleet that has nothing to do. */
const WORK = ['lines', 'approvals', 'ended', 'scores', 'judging', 'audit'] as const;

const busyScript = script(
  [...WORK, 'remindersDue'],
  ['now'],
  `return redis.call('EXISTS', '${PREFIX}:runs:active', ${WORK.map((name) => `key.${name}`).join(', ')})
    + redis.call('ZCOUNT', key.remindersDue, '-inf', arg.now)`,
);

/** Rings each second while the fleet has work of any kind. One question to Redis serves all the chores of a process. */
export const activityBell = remembered((redis: Redis, clock: Clock) =>
  sharedBell((ring) => {
    let isAsking = false;
    const ask = async (): Promise<void> => {
      isAsking = true;
      // If Redis refuses, the chores will meet the same error, and report it.
      if (await busyScript(redis, keys, { now: clock() }).catch(() => true)) ring();
      isAsking = false;
    };
    const timer = setInterval(() => isAsking || void ask(), SECOND);
    return () => clearInterval(timer);
  }),
);
