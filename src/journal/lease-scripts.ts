/** The scripts that change a run after its admission. Each is one atomic step, and safe to receive twice. */
import { script } from '../store/connection.ts';
import { ADMIT_FOLLOWERS } from './admit.ts';
import { APPROVAL_KEYS, ASK, ASK_ARGS, SETTLE_APPROVAL } from './approval-scripts.ts';
import { audited } from './audit-entry.ts';
import { RESERVE, RESERVE_ARGS, SETTLE, SPENDING_KEYS } from './spending.ts';
import { ADD_TO_THREAD, THREAD_ARGS } from './threads.ts';
import { TURN_ARGS, TURN_KEYS, TURNS } from './turns.ts';

/** The judge takes a sample, so while it cannot keep up, the oldest are passed over. */
const MOST_UNJUDGED = 1000;

const RUN_KEYS = ['live', 'journal', 'audit', ...SPENDING_KEYS] as const;
const FENCE_ARGS = ['runId', 'agent', 'epoch', 'number', 'event', 'audit'] as const;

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

const APPEND = `
  redis.call('XADD', key.journal, arg.number .. '-0', 'e', arg.event)
  if arg.audit ~= '' then ${audited('arg.audit')} end`;

const CLAIM = `
  local length = redis.call('XLEN', key.journal) + 1
  redis.call('XADD', key.journal, length .. '-0', 'e', arg.event)
  settle()
  local epoch = redis.call('HINCRBY', key.live, 'epoch', 1)`;

export const claimScript = script(
  [...RUN_KEYS, ...TURN_KEYS],
  [...TURN_ARGS, 'runId', 'event'],
  `${TURNS} ${SETTLE}
  if redis.call('EXISTS', key.live) == 0 then return 'not_live' end
  if not mayGo(arg.runId) then return 'not_its_turn' end
  ${CLAIM}
  redis.call('SADD', key.working, arg.runId)
  redis.call('HDEL', key.live, 'parkedAt', 'parkMs')
  local brake = redis.call('SISMEMBER', key.cancelling, arg.runId) == 1 and 'cancelled' or halted and 'halted' or ''
  return {epoch, length, redis.call('HEXISTS', key.live, 'overdue'), brake}`,
);

/** A researcher stands in no line. Only the holder of its parent's lease can admit or claim it. */
export const claimResearcherScript = script(
  [...RUN_KEYS, 'parentLive', 'held'],
  ['runId', 'agent', 'parentEpoch', 'admitted', 'event', 'now'],
  `${SETTLE}
  if redis.call('HGET', key.parentLive, 'epoch') ~= arg.parentEpoch then return 'not_its_turn' end
  if arg.admitted ~= '' and redis.call('EXISTS', key.journal) == 0 then
    redis.call('XADD', key.journal, '1-0', 'e', arg.admitted)
    redis.call('ZADD', key.held, arg.now, arg.runId)
    redis.call('HSET', key.live, 'epoch', 0)
  end
  if redis.call('EXISTS', key.live) == 0 then return 'not_live' end
  ${CLAIM}
  return {epoch, length, 0, ''}`,
);

/** `settles` is empty, a cost, or `all`. */
export const appendScript = script(
  [...RUN_KEYS],
  [...FENCE_ARGS, 'settles'],
  `${SETTLE} ${FENCE} ${APPEND}
  if arg.settles ~= '' then settle(tonumber(arg.settles)) end
  return 1`,
);

/** The one step before a write: it checks the lease, the brakes and revocation, uses up the approval, and records the call. */
export const intendScript = script(
  [...RUN_KEYS, 'halt', 'cancelling', 'revoked'],
  [...FENCE_ARGS, 'tool', 'needsApproval', 'approvalId'],
  `${FENCE} ${BRAKES}
  for _, revocation in ipairs({arg.tool, arg.tool .. ' ' .. arg.agent}) do
    if redis.call('SISMEMBER', key.revoked, revocation) == 1 then return 'revoked' end
  end
  if arg.needsApproval == '1' then
    if redis.call('HGET', key.live, 'approved') ~= arg.approvalId then return 'unapproved' end
    redis.call('HDEL', key.live, 'approved')
  end
  ${APPEND}
  return 1`,
);

export const askScript = script(
  [...RUN_KEYS, ...APPROVAL_KEYS, 'halt', 'cancelling', 'working', 'line', 'ownLine', 'lines', 'news'],
  [...FENCE_ARGS, ...ASK_ARGS, 'news'],
  `${FENCE} ${BRAKES} ${APPEND} ${ASK}
  redis.call('XADD', key.news, '*', 'e', arg.news)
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

/** Its journal stays in Redis until its parent ends, which may need it after a resume. */
export const endResearcherScript = script(
  [...RUN_KEYS],
  [...FENCE_ARGS],
  `${SETTLE} ${FENCE} ${APPEND}
  settle()
  redis.call('DEL', key.live)
  return 1`,
);

export const endScript = script(
  [
    ...RUN_KEYS,
    ...APPROVAL_KEYS,
    ...TURN_KEYS,
    'lines',
    'scheduled',
    'ended',
    'lingering',
    'lastRuns',
    'replyTo',
    'news',
    'threads',
    'judging',
    'outputs',
    'watched',
  ],
  [
    ...FENCE_ARGS,
    ...THREAD_ARGS,
    'run',
    'lastRun',
    'news',
    'lingersFrom',
    'researchers',
    'judged',
    'output',
    'seen',
    'followers',
  ],
  `${SETTLE} ${SETTLE_APPROVAL} ${FENCE} ${APPEND}
  settle()
  settleApproval('cancelled')
  for researcher in string.gmatch(arg.researchers, '%S+') do redis.call('RPUSH', key.ended, researcher) end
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
  if arg.judged == '1' and redis.call('RPUSH', key.judging, arg.runId) > ${MOST_UNJUDGED} then redis.call('LPOP', key.judging) end
  if arg.output ~= '' then redis.call('HSET', key.outputs, arg.agent, arg.output) end
  if arg.seen ~= '' then redis.call('HSET', key.watched, arg.agent, arg.seen) end
  ${ADD_TO_THREAD}
  ${ADMIT_FOLLOWERS}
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
