/** What a hub finds when it starts, for the summary. */

import { agentBreaker, modelBreaker, toolBreaker, withoutDependency } from '../../src/executor/guard.ts';
import { isInDoubt } from '../../src/executor/results.ts';
import { fold } from '../../src/journal/fold.ts';
import type { NewsOf } from '../../src/journal/news.ts';
import { openCalls } from '../../src/journal/run-state.ts';
import { agentsWithRuns } from '../../src/journal/standing.ts';
import { readJournal } from '../../src/journal/stream.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { members, nameOf } from '../../src/store/presence.ts';
import type { Service } from '../../src/system/service.ts';
import { within } from '../../src/system/timing.ts';
import { readBreakers, resetBreaker } from '../../supervisors/breakers.ts';
import type { Fleet } from '../operations/fleet.ts';

export type Found = Pick<NewsOf<'started'>, 'crashed' | 'resumed'>;

/** This must come before the hub's worker starts, which resumes what it lists. */
export async function survey(redis: Redis): Promise<Found> {
  const [crashed, agents, alive] = await Promise.all([
    redis.hexists(keys.meta, 'hubUp'),
    agentsWithRuns(redis),
    members(redis),
  ]);
  const workers = alive.filter(({ role }) => role === 'worker').map(nameOf);
  const resumed: Found['resumed'] = [];
  for (const agent of agents) {
    for (const runId of await redis.smembers(keys.working(agent))) {
      const journal = await readJournal(redis, runId);
      const run = journal.length > 0 ? fold(runId, journal) : undefined;
      if (run?.heldBy === undefined || run.ended || workers.includes(run.heldBy)) continue;
      resumed.push({
        runId,
        agent,
        unknown: openCalls(run)
          .filter(isInDoubt)
          .map(({ tool }) => tool),
      });
    }
  }
  return { crashed: crashed === 1, resumed };
}

/** Nothing would ever probe them. */
export async function dropBreakersOfRemoved({
  redis,
  setup: { models, tools, roster },
}: Fleet): Promise<void> {
  const present = new Set([
    ...[...models.keys()].map(modelBreaker),
    ...[...tools.values()].map((tool) => tool.service ?? toolBreaker(tool.name)),
    ...roster.all().map(({ name }) => agentBreaker(name)),
  ]);
  for (const { name } of await readBreakers(redis))
    if (!present.has(withoutDependency(name))) await resetBreaker(redis, name);
}

/** A mark that only an orderly stop removes. */
export async function markHubUp(redis: Redis, isOrderly: () => boolean): Promise<Service> {
  await redis.hset(keys.meta, 'hubUp', 1);
  return {
    async stop() {
      if (isOrderly() && redis.status === 'ready') await within(2000, redis.hdel(keys.meta, 'hubUp'));
    },
  };
}
