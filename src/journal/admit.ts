/** The one way in which a run comes to exist. */
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DAY } from '../config/duration.ts';
import { type Redis, script } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { type Draft, type Ending, stamp } from './events.ts';
import { fold } from './fold.ts';
import { newsOfEnd, storedNews } from './news.ts';
import { keysOf } from './run-keys.ts';
import { isOwn } from './run-state.ts';

export const MAX_LINE = 10_000;
const MAX_REMEMBERED_IDS = 100_000;
const REMEMBER_IDS_MS = 7 * DAY;

export interface Admission {
  runId: string;
  at: number;
  admitted: Draft<'admitted'>;
  /** For a due time that will not run: the run is recorded as ended at once. */
  ending?: Ending;
  /** The start-up summary will tell of that ending. */
  summarised?: boolean;
  /** It may not start before this much time has passed. */
  waitMs?: number;
  /** A producer's key. A second admission with it gives the first run. */
  id?: string;
  /** The BullMQ job that an outside producer made for this run. */
  jobId?: string;
  /** That job's hash, whose `progress` names the run once it has been admitted. */
  jobKey?: string;
  replyTo?: string;
  /** Removed from the inbox in the same step. */
  inboxEntry?: string;
  /** The schedule's cursor moves in the same step, and only from where it was read. */
  cursor?: { from: string; to: string };
}

export type Admitted =
  | { status: 'admitted'; runId: string }
  /** The id was seen before. If that run has ended, the inbox entry and its `replyTo` are left to the caller. */
  | { status: 'repeated'; runId: string; live: boolean }
  | { status: 'line_full' }
  | { status: 'cursor_moved' };

export const newRunId = (): string => randomBytes(8).toString('hex');

const ADMIT_KEYS = [
  ...(['journal', 'live', 'held', 'ended', 'news', 'line', 'ownLine', 'lines', 'scheduled'] as const),
  ...(['ids', 'idAges', 'cursors', 'inbox', 'asking'] as const),
];

const ADMIT_ARGS = [
  ...([
    'runId',
    'at',
    'agent',
    'admitted',
    'ending',
    'news',
    'own',
    'waitMs',
    'lateAt',
    'mayBeRefused',
  ] as const),
  ...(['id', 'jobId', 'jobKey', 'replyTo', 'entry', 'cursorFrom', 'cursorTo'] as const),
];

const ADMIT = `
  local function accept(runId)
    if arg.replyTo ~= '' then redis.call('SADD', '${keys.replyTo('')}' .. runId, arg.replyTo) end
    if arg.entry ~= '' then redis.call('XDEL', key.inbox, arg.entry) end
  end

  if redis.call('EXISTS', key.journal) == 1 then return {'admitted', arg.runId} end
  -- This may come from a worker that was cut off, after another has worked the job and its journal has been archived.
  if arg.jobKey ~= '' then
    local progress = redis.call('HGET', arg.jobKey, 'progress') or ''
    if redis.call('EXISTS', arg.jobKey) == 0 or string.find(progress, arg.runId, 1, true) then return {'admitted', arg.runId} end
  end
  if arg.cursorTo ~= '' and (redis.call('HGET', key.cursors, arg.agent) or '') ~= arg.cursorFrom then
    return {'cursor_moved'}
  end

  local forgetBefore = arg.at - ${REMEMBER_IDS_MS}
  if arg.id ~= '' and tonumber(redis.call('ZSCORE', key.idAges, arg.id) or forgetBefore) > forgetBefore then
    local first = redis.call('HGET', key.ids, arg.id)
    local live = redis.call('EXISTS', '${keys.live('')}' .. first)
    if live == 1 then accept(first) end
    return {'repeated', first, live}
  end
  local waiting = redis.call('ZCARD', key.line) + redis.call('SCARD', key.asking)
  if arg.mayBeRefused == '1' and waiting >= ${MAX_LINE} then return {'line_full'} end

  redis.call('XADD', key.journal, '1-0', 'e', arg.admitted)
  redis.call('ZADD', key.held, arg.at, arg.runId)
  if arg.ending ~= '' then
    redis.call('XADD', key.journal, '2-0', 'e', arg.ending)
    redis.call('RPUSH', key.ended, arg.runId)
    if arg.news ~= '' then redis.call('XADD', key.news, '*', 'e', arg.news) end
  else
    local last = math.max(0, redis.call('ZRANGE', key.line, -1, -1, 'WITHSCORES')[2] or 0)
    redis.call('ZADD', key.line, last + 1, arg.runId)
    if arg.own == '1' then redis.call('ZADD', key.ownLine, last + 1, arg.runId) end
    redis.call('SADD', key.lines, arg.agent)
    redis.call('HSET', key.live, 'epoch', 0, 'job', arg.jobId)
    if arg.waitMs ~= '0' then redis.call('HSET', key.live, 'parkedAt', arg.at, 'parkMs', arg.waitMs) end
    if arg.lateAt ~= '' then redis.call('ZADD', key.scheduled, arg.lateAt, arg.runId) end
  end
  if arg.cursorTo ~= '' then redis.call('HSET', key.cursors, arg.agent, arg.cursorTo) end
  if arg.id ~= '' then
    redis.call('HSET', key.ids, arg.id, arg.runId)
    redis.call('ZADD', key.idAges, arg.at, arg.id)
    local expired = redis.call('ZCOUNT', key.idAges, '-inf', forgetBefore)
    local surplus = math.min(100, math.max(expired, redis.call('ZCARD', key.idAges) - ${MAX_REMEMBERED_IDS}))
    for _ = 1, surplus do redis.call('HDEL', key.ids, redis.call('ZPOPMIN', key.idAges)[1]) end
  end
  accept(arg.runId)
  return {'admitted', arg.runId}`;

const admitScript = script(ADMIT_KEYS, ADMIT_ARGS, ADMIT);

const answer = z.tuple([
  z.enum(['admitted', 'repeated', 'line_full', 'cursor_moved']),
  z.string().default(''),
  z.number().default(0),
]);

function argsOf(admission: Admission): Record<(typeof ADMIT_ARGS)[number], string | number> {
  const { runId, at, admitted, ending, cursor } = admission;
  const { agent } = admitted;
  const first = stamp(admitted, at);
  const last = ending && stamp({ type: 'ended', ...ending }, at);
  return {
    runId,
    at,
    agent,
    admitted: JSON.stringify(first),
    ending: last ? JSON.stringify(last) : '',
    news:
      last && ending.outcome === 'missed'
        ? storedNews({ ...newsOfEnd(fold(runId, [first, last])), silent: admission.summarised ?? false })
        : '',
    own: Number(isOwn(admitted)),
    waitMs: admission.waitMs ?? 0,
    lateAt: admitted.lateAt ?? '',
    id: admission.id === undefined ? '' : `${agent}/${admission.id}`,
    jobId: admission.jobId ?? '',
    jobKey: admission.jobKey ?? '',
    replyTo: admission.replyTo ?? '',
    entry: admission.inboxEntry ?? '',
    cursorFrom: cursor?.from ?? '',
    cursorTo: cursor?.to ?? '',
    mayBeRefused: Number(!ending && !admitted.after),
  };
}

/** For a script that admits runs in the same step as its own change. `arg.followers` is what `followerArgs` gives. */
export const ADMIT_FOLLOWERS = `
  local function admit(key, arg) ${ADMIT} end
  for _, follower in ipairs(cjson.decode(arg.followers)) do admit(follower.key, follower.arg) end`;

export const followerArgs = (followers: readonly Admission[]): string =>
  JSON.stringify(
    followers.map((follower) => {
      const all = keysOf(follower.admitted.agent, follower.runId);
      return { key: Object.fromEntries(ADMIT_KEYS.map((name) => [name, all[name]])), arg: argsOf(follower) };
    }),
    (_name, value: unknown) => (typeof value === 'number' ? String(value) : value),
  );

export async function admit(redis: Redis, admission: Admission): Promise<Admitted> {
  const reply = await admitScript(
    redis,
    keysOf(admission.admitted.agent, admission.runId),
    argsOf(admission),
  );
  const [status, admittedId, live] = answer.parse(reply);
  if (status === 'admitted') return { status, runId: admittedId };
  return status === 'repeated' ? { status, runId: admittedId, live: live === 1 } : { status };
}
