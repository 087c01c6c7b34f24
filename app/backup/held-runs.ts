/**
 * The runs that had not ended when a backup was taken. Their first home may have gone on with them, and their journals
 * know nothing of that. So each is taken out of its line, where no halt and no `unhalt` reaches it, until the owner decides.
 */
import { randomBytes } from 'node:crypto';
import { DAY } from '../../src/config/duration.ts';
import { RESTORED } from '../../src/journal/approval.ts';
import { APPROVAL_KEYS, ASK, ASK_ARGS } from '../../src/journal/approval-scripts.ts';
import { audited, auditOf } from '../../src/journal/audit-entry.ts';
import { type Draft, stamp } from '../../src/journal/events.ts';
import { apply, fold } from '../../src/journal/fold.ts';
import { askArgs } from '../../src/journal/lease-args.ts';
import { keysOf } from '../../src/journal/run-keys.ts';
import { openCalls, type RunState } from '../../src/journal/run-state.ts';
import { SETTLE, SPENDING_KEYS } from '../../src/journal/spending.ts';
import { readJournal } from '../../src/journal/stream.ts';
import { type Redis, script } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { iso } from '../../src/system/clock.ts';

/** After this the call is cancelled, and its run goes on waiting. */
const ASKED_AGAIN_FOR_MS = 7 * DAY;

/** Each may hold megabytes. */
const RUNS_AT_ONCE = 8;

const PLACES = ['line', 'ownLine', 'lines', 'working', 'scheduled'] as const;

const append = (event: string): string =>
  `redis.call('XADD', key.journal, (redis.call('XLEN', key.journal) + 1) .. '-0', 'e', ${event})`;

// A researcher stands in no line. Only what it had reserved concerns others.
const settleScript = script(['live', ...SPENDING_KEYS], ['agent'], `${SETTLE} settle()`);

const holdScript = script(
  ['live', 'journal', ...SPENDING_KEYS, ...APPROVAL_KEYS, ...PLACES],
  ['runId', 'agent', 'warned', 'parked'],
  `${SETTLE}
  settle()
  local asked = redis.call('HGET', key.live, 'asked')
  if asked then
    redis.call('ZREM', key.approvals, asked)
    redis.call('DEL', '${keys.approval('')}' .. asked)
  end
  redis.call('HDEL', key.live, 'asked', 'approved', 'parkedAt', 'parkMs')
  redis.call('HINCRBY', key.live, 'epoch', 1)
  redis.call('HSET', key.live, '${RESTORED}', 1)
  for _, line in ipairs({key.line, key.ownLine, key.scheduled}) do redis.call('ZREM', line, arg.runId) end
  for _, set in ipairs({key.working, key.asking}) do redis.call('SREM', set, arg.runId) end
  if redis.call('EXISTS', key.line) == 0 then redis.call('SREM', key.lines, arg.agent) end
  ${append('arg.warned')}
  if arg.parked ~= '' then ${append('arg.parked')} end`,
);

const askAgainScript = script(
  ['live', 'journal', 'audit', 'news', ...APPROVAL_KEYS, ...PLACES],
  ['runId', 'agent', 'event', 'audit', 'news', ...ASK_ARGS],
  `${append('arg.event')} ${audited('arg.audit')} ${ASK}
  redis.call('XADD', key.news, '*', 'e', arg.news)`,
);

// It joins the end of its line, and not as the owner's own, which a halt would end.
const resumeScript = script(
  ['live', 'audit', ...PLACES],
  ['runId', 'agent', 'lateAt', 'now', 'entry'],
  `
  if redis.call('HEXISTS', key.live, 'asked') == 1 or redis.call('HDEL', key.live, '${RESTORED}') == 0 then return end
  local last = math.max(0, redis.call('ZRANGE', key.line, -1, -1, 'WITHSCORES')[2] or 0)
  redis.call('ZADD', key.line, last + 1, arg.runId)
  redis.call('SADD', key.lines, arg.agent)
  if arg.lateAt ~= '' and tonumber(arg.lateAt) <= tonumber(arg.now) then
    redis.call('HSET', key.live, 'overdue', 1)
  elseif arg.lateAt ~= '' then
    redis.call('ZADD', key.scheduled, arg.lateAt, arg.runId)
  end
  ${audited('arg.entry')}`,
);

export interface Unended {
  run: RunState;
  /** Its `live` hash. */
  live: Record<string, string>;
}

/** Oldest first, a few at a time. */
async function* unended(
  redis: Redis,
  isWanted: (live: Unended['live']) => boolean,
): AsyncGenerator<Unended[]> {
  const read = async (runId: string): Promise<Unended[]> => {
    const live = await redis.hgetall(keys.live(runId));
    const journal = 'epoch' in live && isWanted(live) ? await readJournal(redis, runId) : [];
    return journal.length > 0 ? [{ run: fold(runId, journal), live }] : [];
  };
  const runIds = await redis.zrange(keys.held, 0, '-1');
  for (let at = 0; at < runIds.length; at += RUNS_AT_ONCE)
    yield (await Promise.all(runIds.slice(at, at + RUNS_AT_ONCE).map(read))).flat();
}

export const heldRuns = (redis: Redis): AsyncGenerator<Unended[]> =>
  unended(redis, (live) => RESTORED in live);

/** One field of the `live` hash, of each run that has it. */
async function liveValues(redis: Redis, field: string): Promise<string[]> {
  const runIds = await redis.zrange(keys.held, 0, '-1');
  const values = await Promise.all(runIds.map((runId) => redis.hget(keys.live(runId), field)));
  return values.filter((value) => value !== null);
}

export const countHeldRuns = async (redis: Redis): Promise<number> =>
  (await liveValues(redis, RESTORED)).length;

/** The ids of the jobs that other programs made for the unended runs. */
export const jobsOfRuns = async (redis: Redis): Promise<Set<string>> =>
  new Set(await liveValues(redis, 'job'));

/** No worker may be running. */
export async function holdUnendedRuns(redis: Redis, times: { takenAt: number; now: number }): Promise<void> {
  for await (const some of unended(redis, () => true))
    await Promise.all(some.map((one) => hold(redis, one, times)));
}

async function hold(
  redis: Redis,
  { run, live }: Unended,
  { takenAt, now }: { takenAt: number; now: number },
) {
  const { runId, admitted } = run;
  const [{ agent }, ofRun] = [admitted, keysOf(admitted.agent, runId)];
  if (admitted.parent) {
    await settleScript(redis, ofRun, { agent });
    return;
  }

  const detail = `it was restored from a backup of ${iso(takenAt)}, and what it did after that is not known`;
  const warned = stamp({ type: 'warned', code: RESTORED, detail }, now);
  const parked: Draft = {
    type: 'parked',
    waitMs: 0,
    forModel: false,
    detail: 'until the owner decides; see `arnes restore --waiting`',
  };
  const unused = (await redis.sismember(keys.cancelling, runId)) ? undefined : (live.asked ?? live.approved);
  const asked = openCalls(run).find((call) => unused && call.asked?.approvalId === unused)?.asked;
  await holdScript(redis, ofRun, {
    runId,
    agent,
    warned: JSON.stringify(warned),
    parked: asked ? '' : JSON.stringify(stamp(parked, now)),
  });
  if (!asked) return;

  // Under a new id, so that no button and no answer from before the restore decides it.
  const fresh = { approvalId: randomBytes(6).toString('hex'), timeoutMs: ASKED_AGAIN_FOR_MS };
  const again = { ...asked, ...fresh, v: warned.v, at: now };
  await askAgainScript(redis, ofRun, {
    ...askArgs(apply(run, warned), again),
    // The halt would withdraw an approval of the owner's own.
    own: 0,
    runId,
    agent,
    event: JSON.stringify(again),
    audit: auditOf(run, again),
  });
}

/** `entry` goes to the audit log. A run that waits for an approval is left to that. */
export async function resumeHeldRun(
  redis: Redis,
  { runId, agent, lateAt }: { runId: string; agent: string; lateAt?: number },
  { now, entry }: { now: number; entry: string },
): Promise<void> {
  await resumeScript(redis, keysOf(agent, runId), { runId, agent, lateAt: lateAt ?? '', now, entry });
}
