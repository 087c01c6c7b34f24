/** The scripts that change a run after its admission. Each is one atomic step, and safe to receive twice. */
import { script } from '../store/connection.ts';
import { RESERVE, RESERVE_ARGS, SETTLE, SPENDING_KEYS } from './spending.ts';
import { ADD_TO_THREAD, THREAD_ARGS } from './threads.ts';
import { TURN_ARGS, TURN_KEYS, TURNS } from './turns.ts';

const RUN_KEYS = ['live', 'journal', ...SPENDING_KEYS] as const;
const FENCE_ARGS = ['runId', 'agent', 'epoch', 'number', 'event'] as const;

// Events are numbered by their writer. So one that is sent again after a reconnection is recognised, and a gap,
// which means that Redis has lost something, is refused.
const FENCE = `
  if redis.call('HGET', key.live, 'epoch') ~= arg.epoch then return 0 end
  local length = redis.call('XLEN', key.journal)
  if length >= tonumber(arg.number) then return 1 end
  if length + 1 ~= tonumber(arg.number) then return 0 end`;

const BRAKES = `
  if redis.call('SISMEMBER', key.cancelling, arg.runId) == 1 then return 'cancelled' end
  if redis.call('EXISTS', key.halt) == 1 then return 'halted' end`;

const APPEND = `redis.call('XADD', key.journal, arg.number .. '-0', 'e', arg.event)`;

export const claimScript = script(
  [...RUN_KEYS, ...TURN_KEYS],
  [...TURN_ARGS, 'runId', 'event'],
  `${TURNS} ${SETTLE}
  if redis.call('EXISTS', key.live) == 0 then return 'not_live' end
  if not mayGo(arg.runId) then return 'not_its_turn' end
  local length = redis.call('XLEN', key.journal) + 1
  redis.call('XADD', key.journal, length .. '-0', 'e', arg.event)
  settle()
  redis.call('SADD', key.working, arg.runId)
  redis.call('HDEL', key.live, 'parkedAt', 'parkMs')
  local brake = redis.call('SISMEMBER', key.cancelling, arg.runId) == 1 and 'cancelled' or halted and 'halted' or ''
  return {redis.call('HINCRBY', key.live, 'epoch', 1), length, redis.call('HEXISTS', key.live, 'overdue'), brake}`,
);

/** `settles` is empty, a cost, or `all`. */
export const appendScript = script(
  [...RUN_KEYS],
  [...FENCE_ARGS, 'settles'],
  `${SETTLE} ${FENCE} ${APPEND}
  if arg.settles ~= '' then settle(tonumber(arg.settles)) end
  return 1`,
);

export const intendScript = script(
  [...RUN_KEYS, 'halt', 'cancelling'],
  [...FENCE_ARGS],
  `${FENCE} ${BRAKES} ${APPEND}
  return 1`,
);

export const reserveScript = script(
  [...RUN_KEYS, 'halt', 'cancelling'],
  [...FENCE_ARGS, ...RESERVE_ARGS],
  `${RESERVE} ${FENCE} ${BRAKES}
  local shortage = reserve()
  if shortage then return shortage end
  ${APPEND}
  return 1`,
);

/** A parked run goes to the back of the owner's line, so that it keeps none of their later runs waiting. */
export const letGoScript = script(
  [...RUN_KEYS, 'working', 'ownLine'],
  [...FENCE_ARGS, 'now', 'parkMs'],
  `${SETTLE} ${FENCE} ${APPEND}
  settle()
  redis.call('SREM', key.working, arg.runId)
  if arg.parkMs ~= '' then
    redis.call('HSET', key.live, 'parkedAt', arg.now, 'parkMs', arg.parkMs)
    redis.call('ZADD', key.ownLine, 'XX', '+inf', arg.runId)
  end
  return 1`,
);

export const endScript = script(
  [
    ...RUN_KEYS,
    ...TURN_KEYS,
    'lines',
    'scheduled',
    'ended',
    'lingering',
    'lastRuns',
    'replyTo',
    'news',
    'threads',
  ],
  [...FENCE_ARGS, ...THREAD_ARGS, 'run', 'lastRun', 'news', 'lingersFrom'],
  `${SETTLE} ${FENCE} ${APPEND}
  settle()
  for _, line in ipairs({key.line, key.ownLine, key.scheduled}) do redis.call('ZREM', line, arg.runId) end
  for _, set in ipairs({key.working, key.cancelling}) do redis.call('SREM', set, arg.runId) end
  if redis.call('EXISTS', key.line) == 0 then redis.call('SREM', key.lines, arg.agent) end
  if arg.lingersFrom == '' then
    redis.call('RPUSH', key.ended, arg.runId)
  else
    redis.call('ZADD', key.lingering, arg.lingersFrom, arg.runId)
  end
  if arg.lastRun ~= '' then redis.call('HSET', key.lastRuns, arg.agent, arg.lastRun) end
  redis.call('XADD', key.news, '*', 'e', arg.news)
  ${ADD_TO_THREAD}
  -- A producer may have put something that is not a list under that name, and the run must end all the same.
  for _, list in ipairs(redis.call('SMEMBERS', key.replyTo)) do redis.pcall('RPUSH', list, arg.run) end
  redis.call('DEL', key.live, key.replyTo)
  return 1`,
);

/** It needs no epoch, since whoever made a call knows best how it ended. The owner is told even if the journal is gone. */
export const lateResultScript = script(
  ['journal', 'lateResults', 'news'],
  ['event', 'news'],
  `
  if redis.call('LPOS', key.lateResults, arg.event) then return end
  if redis.call('EXISTS', key.journal) == 1 then redis.call('RPUSH', key.lateResults, arg.event) end
  redis.call('XADD', key.news, '*', 'e', arg.news)`,
);
