/** The hub's watch over the agents' files. Each use of an agent reads an edit by itself; this tells the others. */
import { SECOND } from '../../src/config/duration.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { Roster, RosterEntry } from '../../src/config/roster.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { runningHub } from '../../src/store/presence.ts';
import { repeat, type Service } from '../../src/system/service.ts';
import { type Logger, logFailure } from '../../src/telemetry/log.ts';

export async function watchAgents(
  roster: Roster,
  redis: Redis,
  log: Logger,
  onChange: () => Promise<void>,
): Promise<Service> {
  let known = new Set(roster.all());
  for (const entry of known) tell(entry, log);
  await redis.del(keys.keptAgents);

  const look = async (): Promise<void> => {
    const entries = roster.all();
    const changed = entries.filter((entry) => !known.has(entry));
    const removed = [...known].filter(({ name }) => !entries.some((entry) => entry.name === name));
    if (changed.length + removed.length === 0) return;
    known = new Set(entries);

    const kept = redis.multi().del(keys.keptAgents);
    for (const { name, agent, problems } of entries)
      if (agent && problems.length > 0) kept.hset(keys.keptAgents, name, agent.source);
    await kept.exec();
    await onChange();
    for (const { name } of removed) log.info({ agent: name }, 'was removed');
    for (const entry of changed) {
      if (entry.problems.length === 0) log.info({ agent: entry.name }, 'was reloaded');
      tell(entry, log);
    }
  };
  return repeat(SECOND, look, logFailure(log, 'reloading the agents'));
}

function tell({ name, agent, problems }: RosterEntry, log: Logger): void {
  const consequence = agent ? 'keeps its last good version' : 'is dead until its file is mended';
  for (const problem of problems) log.error({ agent: name }, `${consequence}: ${describeProblem(problem)}`);
  if (problems.length === 0)
    for (const warning of agent?.warnings ?? []) log.warn({ agent: name }, describeProblem(warning));
}

/** Makes a command see the agents as the running hub does, bad edits and all. */
export async function adoptKeptAgents(roster: Roster, redis: Redis): Promise<void> {
  if (await runningHub(redis)) roster.keep(await redis.hgetall(keys.keptAgents));
}
