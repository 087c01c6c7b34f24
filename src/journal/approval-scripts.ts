/**
 * An approval's life in Redis. While it is pending its run is in no line, so it holds none of its agent's slots; a
 * decision puts the run back at the front.
 */
import { script } from '../store/connection.ts';
import { FORMAT } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { RESTORED } from './approval.ts';
import { audited } from './audit-entry.ts';

/** So many settled approvals are remembered, to tell a late answer what became of its approval. */
const KEPT_SETTLED = 1000;

export const APPROVAL_KEYS = ['approvals', 'settledApprovals', 'asking'] as const;
export const ASK_ARGS = ['approvalId', 'callId', 'tool', 'now', 'timeoutMs', 'own'] as const;

const APPROVAL = `local function approvalKey(id) return '${keys.approval('')}' .. id end`;

export const ASK = `${APPROVAL}
  redis.call('HSET', approvalKey(arg.approvalId), 'v', ${FORMAT}, 'state', 'pending', 'runId', arg.runId, 'agent', arg.agent,
    'callId', arg.callId, 'tool', arg.tool, 'askedAt', arg.now, 'timeoutMs', arg.timeoutMs, 'own', arg.own)
  redis.call('ZADD', key.approvals, arg.now + arg.timeoutMs, arg.approvalId)
  redis.call('HSET', key.live, 'asked', arg.approvalId)
  redis.call('SADD', key.asking, arg.runId)
  redis.call('SREM', key.working, arg.runId)
  for _, line in ipairs({key.line, key.ownLine}) do redis.call('ZREM', line, arg.runId) end
  if redis.call('EXISTS', key.line) == 0 then redis.call('SREM', key.lines, arg.agent) end`;

/** `settleApproval(state)` closes the run's pending approval, if it has one. */
export const SETTLE_APPROVAL = `${APPROVAL}
  local function settleApproval(state)
    local id = redis.call('HGET', key.live, 'asked')
    if not id then return end
    redis.call('HDEL', key.live, 'asked')
    redis.call('ZREM', key.approvals, id)
    redis.call('SREM', key.asking, arg.runId)
    redis.call('HSET', approvalKey(id), 'state', state)
    if redis.call('RPUSH', key.settledApprovals, id) > ${KEPT_SETTLED} then
      redis.call('DEL', approvalKey(redis.call('LPOP', key.settledApprovals)))
    end
  end`;

/** Compare-and-set. It gives the approval's state, and 1 if this very request, known by its `token`, brought that about. */
export const decideScript = script(
  [...APPROVAL_KEYS, 'live', 'journal', 'line', 'ownLine', 'lines', 'cancelling', 'audit'],
  ['approvalId', 'runId', 'agent', 'decision', 'by', 'token', 'now'],
  `${SETTLE_APPROVAL}
  local approval = approvalKey(arg.approvalId)
  local function field(name) return redis.call('HGET', approval, name) end
  if field('state') ~= 'pending' then return {field('state') or 'unknown', field('token') == arg.token and 1 or 0} end
  -- Whoever cancels a run takes its lease, and then nobody else may write its journal.
  if redis.call('SISMEMBER', key.cancelling, arg.runId) == 1 then return {'cancelled', 0} end

  local isLate = math.abs(arg.now - field('askedAt')) >= tonumber(field('timeoutMs'))
  local decision, by = isLate and 'expired' or arg.decision, isLate and 'its deadline' or arg.by
  if decision == '' then return {'pending', 0} end
  settleApproval(decision)
  redis.call('HSET', approval, 'token', arg.token)
  if decision == 'approved' then redis.call('HSET', key.live, 'approved', arg.approvalId) end

  local v, at = ${FORMAT}, tonumber(arg.now)
  redis.call('XADD', key.journal, (redis.call('XLEN', key.journal) + 1) .. '-0', 'e', cjson.encode({
    v = v, at = at, type = 'decided', approvalId = arg.approvalId, callId = field('callId'), decision = decision, by = by}))
  ${audited(`cjson.encode({v = v, at = at, type = 'decision', agent = arg.agent, runId = arg.runId, tool = field('tool'),
    approvalId = arg.approvalId, by = by, detail = decision})`)}

  -- A run that a restore holds goes on only at the owner's word, and a deadline is none.
  if isLate and redis.call('HEXISTS', key.live, '${RESTORED}') == 1 then return {decision, 1} end
  redis.call('HDEL', key.live, '${RESTORED}')

  -- Decided runs have the places below zero, in the order of their decisions.
  local place = (redis.call('ZREVRANGEBYSCORE', key.line, '(0', '-inf', 'WITHSCORES', 'LIMIT', 0, 1)[2] or -1e12) + 1
  redis.call('ZADD', key.line, place, arg.runId)
  if field('own') == '1' then redis.call('ZADD', key.ownLine, place, arg.runId) end
  redis.call('SADD', key.lines, arg.agent)
  return {decision, 1}`,
);
