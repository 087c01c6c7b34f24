/** The owner's three ways to stop work: the whole fleet, one agent, one run. They are in Redis, so they outlast a restart. */

import { statSync } from 'node:fs';
import type { Home } from '../config/home.ts';
import { audited, storedEntry } from '../journal/audit-entry.ts';
import { type Redis, script } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { turn } from './switches.ts';

export const hasStopFile = (home: Home): boolean =>
  statSync(home.stop, { throwIfNoEntry: false }) !== undefined;

export const isHalted = async (redis: Redis): Promise<boolean> => (await redis.exists(keys.halt)) === 1;

/** The command and the STOP file are recorded apart, so that removing the file does not lift the command's halt. */
export async function setHalt(
  redis: Redis,
  kind: 'command' | 'file',
  halted: boolean,
  now: number,
  by: string = kind,
): Promise<void> {
  await turn(redis, halted ? ['HSETNX', keys.halt, kind, now] : ['HDEL', keys.halt, kind], {
    at: now,
    type: halted ? 'halt' : 'unhalt',
    by,
  });
}

export const pausedAgents = (redis: Redis): Promise<string[]> => redis.smembers(keys.paused);

export async function setPaused(
  redis: Redis,
  agent: string,
  paused: boolean,
  now: number,
  by?: string,
): Promise<void> {
  await turn(redis, [paused ? 'SADD' : 'SREM', keys.paused, agent], {
    at: now,
    type: paused ? 'pause' : 'resume',
    agent,
    by,
  });
}

export const cancelledRuns = (redis: Redis): Promise<string[]> => redis.smembers(keys.cancelling);

const cancelScript = script(
  ['live', 'cancelling', 'audit'],
  ['runId', 'entry'],
  `
  if redis.call('EXISTS', key.live) == 0 then return false end
  if redis.call('SADD', key.cancelling, arg.runId) == 1 then ${audited('arg.entry')} end
  return redis.call('HGET', key.live, 'job') or ''`,
);

/** From now on the run starts no write and no paid call. Undefined if it has ended. */
export async function markCancelled(
  redis: Redis,
  runId: string,
  now: number,
  by?: string,
): Promise<{ outsideJobId?: string } | undefined> {
  const job = await cancelScript(
    redis,
    { ...keys, live: keys.live(runId) },
    { runId, entry: storedEntry({ at: now, type: 'cancel', runId, by }) },
  );
  return typeof job === 'string' ? { outsideJobId: job || undefined } : undefined;
}
