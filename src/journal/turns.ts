/** Whose turn it is. One rule, in Lua, serves both the claim and the search for runs to wake, so the two cannot differ. */
import { z } from 'zod';
import { type Redis, script } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import type { Clock } from '../system/clock.ts';
import { keysOf } from './run-keys.ts';
import { agentsWithRuns } from './standing.ts';

export const TURN_KEYS = ['line', 'ownLine', 'working', 'halt', 'diskHalt', 'paused', 'cancelling'] as const;
export const TURN_ARGS = ['agent', 'concurrency', 'ticket', 'now', 'stopFile'] as const;

export const TURNS = `
  local function live(runId) return '${keys.live('')}' .. runId end
  local slots = tonumber(arg.concurrency)
  local halted = arg.stopFile == '1' or redis.call('EXISTS', key.halt) == 1
  local noRoom = redis.call('EXISTS', key.diskHalt) == 1
  local held = halted or noRoom or redis.call('SISMEMBER', key.paused, arg.agent) == 1

  -- The line is not moving, and may not for hours.
  local function isStuck()
    for _, runId in ipairs(redis.call('ZRANGE', key.line, 0, slots - 1)) do
      if redis.call('HEXISTS', live(runId), 'parkedAt') == 1 then return true end
    end
    return held
  end

  local function mayGo(runId)
    -- A claim that comes late, from a worker that was cut off, must not take the run from its successor.
    local token, lock = string.match(arg.ticket, '^(%S+) (.+)$')
    if token and (redis.call('GET', lock) or token) ~= token then return false end
    local own = redis.call('ZRANK', key.ownLine, runId)
    -- These are claimed only to be ended.
    if redis.call('SISMEMBER', key.cancelling, runId) == 1 or (halted and own) then return true end
    if halted or noRoom then return false end
    if redis.call('SISMEMBER', key.working, runId) == 1 then return true end
    if redis.call('SCARD', key.working) >= slots or (held and not own) then return false end
    local parked = redis.call('HMGET', live(runId), 'parkedAt', 'parkMs')
    if parked[1] and math.abs(arg.now - parked[1]) < tonumber(parked[2]) then return false end
    if (redis.call('ZRANK', key.line, runId) or slots) < slots then return true end
    return own and own < slots and isStuck()
  end`;

// Such a run ends when it is claimed, and from now on keeps no due time from running.
const MARK_OVERDUE = `
  local function markOverdue(evenIfWorking)
    for _, runId in ipairs(redis.call('ZRANGEBYSCORE', key.scheduled, '-inf', arg.now)) do
      if evenIfWorking or redis.call('SISMEMBER', key.working, runId) == 0 then
        redis.call('HSET', '${keys.live('')}' .. runId, 'overdue', 1)
        redis.call('ZREM', key.scheduled, runId)
      end
    end
  end`;

const readyScript = script(
  [...TURN_KEYS, 'scheduled'],
  [...TURN_ARGS],
  `${TURNS} ${MARK_OVERDUE}
  if isStuck() then markOverdue(false) end
  local ready, seen = {}, {}
  for _, runIds in ipairs({
    redis.call('ZRANGE', key.ownLine, 0, slots - 1),
    redis.call('ZRANGE', key.line, 0, slots - 1),
    redis.call('SMEMBERS', key.working),
  }) do
    for _, runId in ipairs(runIds) do
      if not seen[runId] and mayGo(runId) then
        local job = redis.call('HGET', live(runId), 'job') or ''
        table.insert(ready, {runId, job, redis.call('SISMEMBER', key.working, runId)})
      end
      seen[runId] = true
    end
  end
  return ready`,
);

const overdueScript = script(['scheduled', 'working'], ['now'], `${MARK_OVERDUE} markOverdue(true)`);

const unparkScript = script(
  ['line'],
  ['concurrency'],
  `
  for _, runId in ipairs(redis.call('ZRANGE', key.line, 0, arg.concurrency - 1)) do
    local live = '${keys.live('')}' .. runId
    if redis.call('HEXISTS', live, 'parkedAt') == 1 then redis.call('HSET', live, 'parkMs', 0) end
  end`,
);

export interface Onlooker {
  redis: Redis;
  clock: Clock;
  /** Whether this process can see a STOP file, which Redis may not know of. */
  seesStopFile?: () => boolean;
}

export interface Line {
  agent: string;
  /** How many of the agent's runs may go at once. */
  concurrency: number;
  /** Of a worker that claims a run for a job: its token, a space and the key of the job's lock. Otherwise empty. */
  ticket: string;
}

export interface Ready {
  runId: string;
  outsideJobId?: string;
  /** A worker holds it, or held it when it died. */
  working: boolean;
}

const readyAnswer = z.array(z.tuple([z.string(), z.string(), z.number()]));

/** The runs whose turn it is. In a line that is stuck, those that have become too late are marked as overdue. */
export async function readyRuns({ redis, clock, seesStopFile }: Onlooker, line: Line): Promise<Ready[]> {
  const args = { ...line, now: clock(), stopFile: Number(seesStopFile?.()) };
  const ready = readyAnswer.parse(await readyScript(redis, keysOf(line.agent), args));
  return ready.map(([runId, job, working]) => ({
    runId,
    outsideJobId: job || undefined,
    working: working === 1,
  }));
}

/** For the first worker after a time with none; or with none that would take the runs of some agents. */
export async function markOverdueRuns(
  redis: Redis,
  now: number,
  among = (_agent: string) => true,
): Promise<void> {
  for (const agent of (await agentsWithRuns(redis)).filter(among))
    await overdueScript(redis, keysOf(agent), { now });
}

export async function unpark(redis: Redis, line: Line): Promise<void> {
  await unparkScript(redis, keysOf(line.agent), line);
}
