/**
 * The daily budgets. Money is reserved and settled in the same step as the journal event that says so, which is why
 * this is Lua for the lease's scripts to include.
 */
import { randomUUID } from 'node:crypto';
import { DAY } from '../config/duration.ts';
import { type Redis, script } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { iso, localDay } from '../system/clock.ts';
import { roundUsd } from './run.ts';

const KEPT_DAYS = 7;

/** Reservations come and go for months, so they are counted in whole units, which leave no rounding behind. */
const UNITS_PER_USD = 1e9;

/** The rest of the fleet's budget is kept for the owner's own runs. */
export const UNATTENDED_SHARE = 0.9;

export interface Budgets {
  /** The zone whose days are counted. */
  timezone: string;
  /** As much of the fleet's budget as this run may use. */
  fleetUsd: number;
  agentUsd?: number;
}

/** The budget that cannot cover a call; or `for_now`, if it could but for the reservations of others. */
export type Shortage = 'fleet' | 'agent' | 'for_now';

export const SPENDING_KEYS = ['days', 'reserved'] as const;
export const RESERVE_ARGS = ['units', 'fleetUsd', 'agentUsd', 'today', 'tomorrow'] as const;

export function reserveArgs(usd: number, { timezone, fleetUsd, agentUsd }: Budgets, now: number) {
  const today = localDay(now, timezone);
  const tomorrow = iso(Date.parse(today) + DAY).slice(0, 10);
  return { units: Math.ceil(usd * UNITS_PER_USD), fleetUsd, agentUsd: agentUsd ?? '', today, tomorrow };
}

const COUNTERS = `
  local function spent(day) return '${keys.spent('')}' .. day end
  local function spentBy(day) return '${keys.spentBy('')}' .. day end
  local function charge(day, usd)
    usd = string.format('%.12f', usd)
    redis.call('INCRBYFLOAT', spent(day), usd)
    redis.call('HINCRBYFLOAT', spentBy(day), arg.agent, usd)
  end`;

/** `settle(usd)` frees the run's reservation and counts the cost. With no cost given, it counts all that was reserved. */
export const SETTLE = `${COUNTERS}
  local function settle(usd)
    local units = redis.call('HGET', key.live, 'reserved')
    if not units then return end
    redis.call('HDEL', key.live, 'reserved')
    for _, holder in ipairs({'*', arg.agent}) do redis.call('HINCRBY', key.reserved, holder, '-' .. units) end
    charge(redis.call('LINDEX', key.days, 0), usd or units / ${UNITS_PER_USD})
  end`;

/** `shortageOn(currentDay())` is the budget that cannot cover `arg.units`, if there is one. */
const GATE = `${COUNTERS}
  -- A clock that is set back never brings a fresh budget. But a day far ahead might not end for years, so today takes
  -- its place and inherits what it spent. So does a day that the clock comes back to.
  local function currentDay()
    local day = redis.call('LINDEX', key.days, 0)
    if day and day >= arg.today and day <= arg.tomorrow then return day end
    local isKnown = redis.call('LREM', key.days, 0, arg.today) > 0
    if day and (isKnown or day > arg.tomorrow) then
      local function larger(a, b) return tonumber(a or 0) > tonumber(b or 0) and a or b or 0 end
      redis.call('SET', spent(arg.today), larger(redis.call('GET', spent(day)), redis.call('GET', spent(arg.today))))
      for _, agent in ipairs(redis.call('HKEYS', spentBy(day))) do
        local usd = larger(redis.call('HGET', spentBy(day), agent), redis.call('HGET', spentBy(arg.today), agent))
        redis.call('HSET', spentBy(arg.today), agent, usd)
      end
    end
    if redis.call('LPUSH', key.days, arg.today) > ${KEPT_DAYS} then
      local oldest = redis.call('RPOP', key.days)
      redis.call('DEL', spent(oldest), spentBy(oldest))
    end
    return arg.today
  end

  local function shortageOn(day)
    local function left(budget, used) return ((tonumber(budget) or math.huge) - (used or 0)) * ${UNITS_PER_USD} - arg.units end
    local fleet = left(arg.fleetUsd, redis.call('GET', spent(day)))
    local agent = left(arg.agentUsd, redis.call('HGET', spentBy(day), arg.agent))
    if fleet < 0 then return 'fleet' end
    if agent < 0 then return 'agent' end
    local others = redis.call('HMGET', key.reserved, '*', arg.agent)
    if fleet < tonumber(others[1] or 0) or agent < tonumber(others[2] or 0) then return 'for_now' end
  end`;

/** `reserve()` gives a shortage, or else has reserved the money. */
export const RESERVE = `${GATE}
  local function reserve()
    local shortage = shortageOn(currentDay())
    if shortage then return shortage end
    redis.call('HSET', key.live, 'reserved', arg.units)
    for _, holder in ipairs({'*', arg.agent}) do redis.call('HINCRBY', key.reserved, holder, arg.units) end
  end`;

const prepayScript = script(
  [...SPENDING_KEYS, 'prepaid'],
  [...RESERVE_ARGS, 'agent'],
  `${GATE}
  local paidOn = redis.call('GET', key.prepaid)
  if paidOn then return paidOn end
  local day = currentDay()
  local shortage = shortageOn(day)
  if shortage then return shortage end
  charge(day, arg.units / ${UNITS_PER_USD})
  redis.call('SET', key.prepaid, day, 'PX', ${DAY})
  return day`,
);

const adjustScript = script(
  ['prepaid'],
  ['day', 'agent', 'usd'],
  `${COUNTERS}
  if redis.call('DEL', key.prepaid) == 1 and redis.call('EXISTS', spent(arg.day)) == 1 then
    charge(arg.day, tonumber(arg.usd))
  end`,
);

/**
 * For a model call that belongs to no live run, and so has no journal from which a reservation could be settled after a
 * crash. All that it can cost is counted as spent, and `settle` gives back what it did not use.
 */
export async function prepay(
  redis: Redis,
  { agent, usd, now }: { agent: string; usd: number; now: number },
  budgets: Budgets,
): Promise<Shortage | { settle(usd: number): Promise<unknown> }> {
  const args = reserveArgs(usd, budgets, now);
  const prepaid = keys.prepaid(randomUUID());
  const day = String(await prepayScript(redis, { ...keys, prepaid }, { ...args, agent }));
  if (day === 'fleet' || day === 'agent' || day === 'for_now') return day;
  return {
    settle: (used) =>
      adjustScript(redis, { prepaid }, { day, agent, usd: used - args.units / UNITS_PER_USD }),
  };
}

export async function spentByAgents(redis: Redis, day: string): Promise<Map<string, number>> {
  const spent = Object.entries(await redis.hgetall(keys.spentBy(day)));
  return new Map(spent.map(([agent, usd]) => [agent, roundUsd(Number(usd))]));
}

/** The budget's day, and what the fleet has spent on it. */
export async function spentToday(
  redis: Redis,
  now: number,
  timezone: string,
): Promise<{ day: string; usd: number }> {
  const [today, latest] = [localDay(now, timezone), (await redis.lindex(keys.days, 0)) ?? ''];
  const day = latest > today ? latest : today;
  return { day, usd: roundUsd(Number(await redis.get(keys.spent(day)))) };
}
