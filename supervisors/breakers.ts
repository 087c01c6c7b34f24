/** The fleet's breakers. They live in Redis, so they outlast a restart and all workers share them. */
import { DAY } from '../src/config/duration.ts';
import { type Entry, type Guard, type Health, withoutDependency } from '../src/executor/guard.ts';
import { type News, storedNews } from '../src/journal/news.ts';
import { insisting, type Redis, script } from '../src/store/connection.ts';
import { FORMAT } from '../src/store/format.ts';
import { keys } from '../src/store/keys.ts';
import type { Clock } from '../src/system/clock.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';
import {
  type Admission,
  afterFailure,
  afterNothing,
  afterSuccess,
  type Breaker,
  breakerSchema,
  probed,
  stateOf,
  waitMs,
} from './breaker-rules.ts';

// Finding the new value already there means that this is being received twice.
const swapScript = script(
  ['breakers', 'news'],
  ['name', 'from', 'to', 'news'],
  `
  local stored = redis.call('HGET', key.breakers, arg.name) or ''
  if stored ~= arg.from then return stored == arg.to and 1 or 0 end
  if arg.to == '' then redis.call('HDEL', key.breakers, arg.name) else redis.call('HSET', key.breakers, arg.name, arg.to) end
  if arg.news ~= '' then redis.call('XADD', key.news, '*', 'e', arg.news) end
  return 1`,
);

const parse = (stored: string | null): Breaker | undefined =>
  stored ? breakerSchema.parse(JSON.parse(stored)) : undefined;
const store = (breaker: Breaker | undefined): string =>
  breaker ? JSON.stringify({ v: FORMAT, ...breaker }) : '';

export const readBreaker = async (redis: Redis, name: string): Promise<Breaker | undefined> =>
  parse(await redis.hget(keys.breakers, name));

export async function readBreakers(redis: Redis): Promise<(Breaker & { name: string })[]> {
  const stored = Object.entries(await redis.hgetall(keys.breakers)).toSorted(([a], [b]) =>
    a.localeCompare(b),
  );
  return stored.map(([name, json]) => ({ name, ...breakerSchema.parse(JSON.parse(json)) }));
}

export async function resetBreaker(redis: Redis, name: string): Promise<void> {
  await redis.hdel(keys.breakers, name);
}

export interface GuardOptions {
  redis: Redis;
  clock: Clock;
  log: Logger;
  /** Runs may be parked on the breaker that has just closed. */
  onClosed(this: void): Promise<void>;
}

export function createGuard({ redis, clock, log, onClosed }: GuardOptions): Guard {
  /** Applies a transition, again if another worker got in first. */
  const update = async (
    entry: Entry,
    transition: (breaker?: Breaker) => Breaker | undefined,
  ): Promise<void> => {
    for (;;) {
      const from = (await redis.hget(keys.breakers, entry.name)) ?? '';
      const before = await withoutDeadProbe(redis, parse(from));
      const after = transition(before);
      if (store(after) === store(before)) return;
      const news = newsOfChange(entry, before, after);
      const change = { name: entry.name, from, to: store(after), news: news ? storedNews(news) : '' };
      if ((await insisting(() => swapScript(redis, keys, change))) !== 1) continue;
      if (!news) return;
      log.info({ breaker: entry.name }, `the breaker of ${entry.name} is ${stateOf(after)}`);
      if (!after?.open) await onClosed();
      return;
    }
  };

  return async (entry) => {
    const { name } = entry;
    let found: Breaker | undefined;
    let wait = 0;
    await update(entry, (breaker) => {
      [found, wait] = [breaker, waitMs(breaker, clock(), entry)];
      return breaker?.open && wait === 0 ? probed(breaker, entry, clock()) : breaker;
    });
    if (found && wait > 0 && !entry.insists) return { kind: found.kind, detail: found.detail, waitMs: wait };

    const admission: Admission = found?.open ? (wait > 0 ? 'insisted' : 'probe') : 'closed';
    const leave = async (health?: Health): Promise<void> => {
      if (!found && (health === undefined || health === 'sound')) return;
      await update(entry, (breaker) => {
        if (health === undefined) return afterNothing(breaker, admission);
        return health === 'sound'
          ? afterSuccess(breaker, admission, clock())
          : afterFailure(breaker, { name, admission, now: clock() }, health);
      }).catch(logFailure(log, `updating the breaker of ${name}`));
    };
    return { leave };
  };
}

/** A run whose worker died can be ended, as by `cancel`, without ever coming back to the breaker that it was probing. */
async function withoutDeadProbe(redis: Redis, breaker: Breaker | undefined): Promise<Breaker | undefined> {
  const isDead = breaker?.probe && (await redis.exists(keys.live(breaker.probe.runId))) === 0;
  return isDead ? afterNothing(breaker, 'probe') : breaker;
}

/** It has closed, or has opened, for the first time or after a failed probe. */
function newsOfChange({ name, fallbacks = [] }: Entry, before?: Breaker, after?: Breaker): News | undefined {
  const latest = after ?? before;
  if (!latest || before?.open?.since === after?.open?.since) return undefined;
  return {
    type: 'breaker',
    name,
    state: after?.open ? 'open' : 'closed',
    kind: latest.kind,
    detail: latest.detail,
    fallbacks,
  };
}

/** A host may never be asked again, so its breaker would stay for ever. */
export async function forgetIdleHosts(redis: Redis, now: number): Promise<void> {
  for (const { name, failures, open, probe } of await readBreakers(redis)) {
    const lastSeen = Math.max(open?.since ?? 0, probe?.since ?? 0, ...failures.map(({ at }) => at));
    if (withoutDependency(name) !== name && Math.abs(now - lastSeen) > 2 * DAY)
      await resetBreaker(redis, name);
  }
}
