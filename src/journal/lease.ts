/**
 * The right to write a run's journal. Claiming a run raises its epoch, and an append needs the current one, so a
 * worker that was given up for dead can record nothing, and therefore start nothing.
 */
import { z } from 'zod';
import { type Redis, script } from '../store/connection.ts';
import { FORMAT } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { type Clock, localDay } from '../system/clock.ts';
import { messageOf } from '../system/errors.ts';
import { pause } from '../system/timing.ts';
import { type Draft, type Ending, type JournalEvent, stamp } from './events.ts';
import { apply, fold, type RunState } from './fold.ts';
import { MODE_AFTER, toRun } from './run.ts';
import type { LastRun } from './standing.ts';
import { readJournal } from './stream.ts';

export interface Lease {
  /** The fold of all that Redis has acknowledged. */
  readonly run: RunState;
  /** It became too late while no worker was up. */
  readonly overdue: boolean;
  /** Resolves once the event is durable. @throws LeaseLost */
  append(draft: Exclude<Draft, Draft<'admitted' | 'claimed' | 'ended'>>): Promise<void>;
  /** Commits the outcome, frees the run's place in its line, and answers its `replyTo` lists. @throws LeaseLost */
  end(ending: Ending): Promise<void>;
}

export class LeaseLost extends Error {
  override name = 'LeaseLost';
}

export interface Claimer {
  redis: Redis;
  clock: Clock;
  /** The fleet's zone, in which spending is counted by day. */
  timezone: string;
  worker: string;
}

export interface Wanted {
  runId: string;
  agent: string;
  /** How many of the runs at the head of the agent's line may go at once. */
  concurrency: number;
}

type Fence = Record<'epoch' | 'number' | 'event', string | number>;

const claimScript = script(
  ['live', 'journal', 'line'],
  ['runId', 'concurrency', 'event'],
  `
  if redis.call('EXISTS', key.live) == 0 then return 'not_live' end
  local place = redis.call('ZRANK', key.line, arg.runId)
  if not place or place >= tonumber(arg.concurrency) then return 'not_its_turn' end
  local length = redis.call('XLEN', key.journal) + 1
  redis.call('XADD', key.journal, length .. '-0', 'e', arg.event)
  return {redis.call('HINCRBY', key.live, 'epoch', 1), length, redis.call('HEXISTS', key.live, 'overdue')}`,
);

// Events are numbered by their writer. So one that is sent again after a reconnection is recognised, and a gap,
// which means that Redis has lost something, is refused.
const FENCED_APPEND = `
  if redis.call('HGET', key.live, 'epoch') ~= arg.epoch then return 0 end
  local length = redis.call('XLEN', key.journal)
  if length >= tonumber(arg.number) then return 1 end
  if length + 1 ~= tonumber(arg.number) then return 0 end
  redis.call('XADD', key.journal, arg.number .. '-0', 'e', arg.event)`;

const appendScript = script(
  ['live', 'journal', 'spent'],
  ['epoch', 'number', 'event', 'usd'],
  `${FENCED_APPEND}
  if tonumber(arg.usd) > 0 then
    redis.call('INCRBYFLOAT', key.spent, arg.usd)
    if redis.call('TTL', key.spent) < 0 then redis.call('EXPIRE', key.spent, 3 * 86400) end
  end
  return 1`,
);

const endScript = script(
  ['live', 'journal', 'line', 'lines', 'scheduled', 'ended', 'lastRuns', 'replyTo'],
  ['epoch', 'number', 'event', 'runId', 'agent', 'run', 'lastRun'],
  `${FENCED_APPEND}
  redis.call('ZREM', key.line, arg.runId)
  if redis.call('EXISTS', key.line) == 0 then redis.call('SREM', key.lines, arg.agent) end
  redis.call('ZREM', key.scheduled, arg.runId)
  redis.call('RPUSH', key.ended, arg.runId)
  if arg.lastRun ~= '' then redis.call('HSET', key.lastRuns, arg.agent, arg.lastRun) end
  -- A producer may have put something that is not a list under that name, and the run must end all the same.
  for _, list in ipairs(redis.call('SMEMBERS', key.replyTo)) do redis.pcall('RPUSH', list, arg.run) end
  redis.call('DEL', key.live, key.replyTo)
  return 1`,
);

const claimAnswer = z.union([
  z.enum(['not_live', 'not_its_turn']),
  z.tuple([z.number(), z.number(), z.number()]),
]);

export async function claim(claimer: Claimer, wanted: Wanted): Promise<Lease | 'not_live' | 'not_its_turn'> {
  const { redis, clock, timezone, worker } = claimer;
  const { runId, agent } = wanted;
  const own = { live: keys.live(runId), journal: keys.journal(runId), line: keys.line(agent) };

  const claimed = JSON.stringify(stamp({ type: 'claimed', worker }, clock()));
  const answer = claimAnswer.parse(await claimScript(redis, own, { ...wanted, event: claimed }));
  if (typeof answer === 'string') return answer;
  let [epoch, length, overdue] = answer;
  const journal = await readJournal(redis, runId, length);
  if (journal.length === 0) return 'not_live';
  let run = fold(runId, journal);

  // Events go one at a time, so that one which fails leaves no gap in the numbers of the others.
  let previous: Promise<unknown> = Promise.resolve();
  const commit = (
    draft: Draft,
    send: (event: JournalEvent, fence: Fence) => Promise<unknown>,
  ): Promise<void> => {
    const committed = previous.then(async () => {
      const event = stamp(draft, clock());
      const fence = { epoch, number: length + 1, event: JSON.stringify(event) };
      if ((await insisting(() => send(event, fence))) !== 1)
        throw new LeaseLost(`run ${runId} has moved on from epoch ${epoch}`);
      length++;
      run = apply(run, event);
    });
    previous = committed.catch(() => {});
    return committed;
  };

  return {
    get run() {
      return run;
    },
    overdue: overdue === 1,
    append: (draft) =>
      commit(draft, (event, fence) => {
        const usd = 'costUsd' in event ? event.costUsd : 0;
        const spent = keys.spent(usd > 0 ? localDay(event.at, timezone) : '');
        return appendScript(redis, { ...own, spent }, { ...fence, usd });
      }),
    end: (ending) =>
      commit({ type: 'ended', ...ending }, (event, fence) => {
        const mode = MODE_AFTER[ending.outcome];
        const lastRun: LastRun | undefined = mode && {
          v: FORMAT,
          runId,
          mode,
          detail: ending.detail,
          at: event.at,
        };
        return endScript(
          redis,
          { ...keys, ...own, scheduled: keys.scheduled(agent), replyTo: keys.replyTo(runId) },
          {
            ...fence,
            runId,
            agent,
            run: JSON.stringify(toRun(apply(run, event))),
            lastRun: lastRun ? JSON.stringify(lastRun) : '',
          },
        );
      }),
  };
}

/** A Redis that is full or busy refuses writes for a while. The event may be the only record of an effect, so it waits. */
async function insisting(send: () => Promise<unknown>): Promise<unknown> {
  for (; ; await pause(250)) {
    try {
      return await send();
    } catch (error) {
      if (/Connection is closed/.test(messageOf(error)))
        throw new LeaseLost('this process has let go of Redis');
      if (!/\b(OOM|MISCONF|READONLY|LOADING|BUSY)\b/.test(messageOf(error))) throw error;
    }
  }
}
