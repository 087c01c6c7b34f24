/** Removes old runs from the archive, and leaves nothing that points at them. A run that has not ended is not there, nor are its researchers. */
import { type Redis, script } from '../store/connection.ts';
import { keys } from '../store/keys.ts';
import { type Archive, dayOf } from './archive.ts';
import { History } from './history.ts';
import { lastRun } from './standing.ts';

const markScript = script(
  ['lastRuns'],
  ['agent', 'runId', 'marked'],
  `
  local last = redis.call('HGET', key.lastRuns, arg.agent)
  if last and cjson.decode(last).runId == arg.runId then redis.call('HSET', key.lastRuns, arg.agent, arg.marked) end`,
);

export async function pruneRuns(redis: Redis, archive: Archive, now: number, keepMs: number): Promise<void> {
  if (keepMs === Infinity) return;
  const cutoff = now - keepMs;
  archive.prune(now, now - (await keptFrom(redis, archive, cutoff)));
  await markLastRuns(redis, new History(redis, archive), cutoff);
}

/** A run is filed by its admission, and may have waited for long. Its age counts from its end. */
async function keptFrom(redis: Redis, archive: Archive, cutoff: number): Promise<number> {
  const arriving = await redis.lrange(keys.ended, 0, -1);
  const admissions = await Promise.all(arriving.map((runId) => redis.zscore(keys.held, runId)));
  let from = admissions.reduce((least, at) => Math.min(least, Number(at ?? least)), cutoff);
  for (const { day, read } of archive.selectedDays({})) {
    if (day >= dayOf(cutoff)) continue;
    for (const { admittedAt, endedAt } of read()) if (endedAt > cutoff) from = Math.min(from, admittedAt);
  }
  return from;
}

/** An agent keeps the mode that its last run gave it. */
async function markLastRuns(redis: Redis, history: History, cutoff: number): Promise<void> {
  for (const agent of await redis.hkeys(keys.lastRuns)) {
    const last = await lastRun(redis, agent);
    if (!last || last.pruned || last.at > cutoff) continue;
    const { runId } = last;
    if ((await history.idsStartingWith(runId, 1)).length === 0)
      await markScript(redis, keys, { agent, runId, marked: JSON.stringify({ ...last, pruned: true }) });
  }
}
