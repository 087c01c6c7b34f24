/** The hub's watch over the home's files. Each use of an agent reads an edit by itself; this tells the others. */

import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { SECOND } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { homeBell } from '../../src/config/home-watch.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { RosterEntry } from '../../src/config/roster.ts';
import { stampOf } from '../../src/config/text-file.ts';
import { type News, sendNews } from '../../src/journal/news.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { runningHub } from '../../src/store/presence.ts';
import { chore } from '../../src/system/chore.ts';
import { ifExists } from '../../src/system/errors.ts';
import type { Service } from '../../src/system/service.ts';
import { type Logger, logFailure } from '../../src/telemetry/log.ts';
import type { Setup } from '../operations/fleet.ts';

type Watched = Pick<Setup, 'home' | 'roster' | 'log'>;

export async function watchAgents(
  { home, roster, log }: Watched,
  redis: Redis,
  onChange: () => Promise<void>,
): Promise<Service> {
  let known = new Set(roster.all());
  const newsOf = fileNews(editsFromNow(home));
  for (const entry of known) tell(entry, log);
  await redis.del(keys.keptAgents);
  await sendNews(redis, newsOf([...known]));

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
    await sendNews(redis, newsOf(entries));
    await onChange();
    for (const { name } of removed) log.info({ agent: name }, 'was removed');
    for (const entry of changed) {
      if (entry.problems.length === 0) log.info({ agent: entry.name }, 'was reloaded');
      tell(entry, log);
    }
  };
  return chore(
    { everyMs: SECOND, bells: [homeBell(home)], onError: logFailure(log, 'reloading the agents') },
    look,
  );
}

const troublesOf = ({ agent, problems }: RosterEntry): string[] =>
  problems.map(
    (problem) =>
      `${agent ? 'keeps its last good version' : 'is dead until its file is mended'}: ${describeProblem(problem)}`,
  );

/** Files that break while the settings wait for a restart most likely name what is new in those. One stands for all. */
function fileNews(edits: () => string[]): (entries: RosterEntry[]) => News {
  let told = new Set<string>();
  let first: string | undefined;
  return (entries) => {
    const [all, unloaded] = [entries.filter(({ problems }) => problems.length > 0), edits()];
    if (!all.some(({ name }) => name === first))
      first = unloaded.length > 0 ? all.find(({ name }) => !told.has(name))?.name : undefined;
    const broken = all.filter(({ name }) => first === undefined || name === first || told.has(name));
    told = new Set(broken.map(({ name }) => name));
    const cause = `\n${needsRestart(unloaded)} Other agents may be waiting for that too.`;
    return {
      type: 'files',
      broken: broken.map((entry) => ({
        agent: entry.name,
        detail: `it ${troublesOf(entry)[0]}${entry.name === first ? cause : ''}`,
      })),
    };
  };
}

function tell(entry: RosterEntry, log: Logger): void {
  const { name, agent, problems } = entry;
  for (const trouble of troublesOf(entry)) log.error({ agent: name }, trouble);
  if (problems.length === 0)
    for (const warning of agent?.warnings ?? []) log.warn({ agent: name }, describeProblem(warning));
}

/** Settings, secrets and tools are read once. An edit to them is announced, so that nobody waits for it to hold. */
export async function watchSettings({ home, log }: Watched, redis: Redis): Promise<Service> {
  const edits = editsFromNow(home);
  await redis.del(keys.unloadedEdits);
  const announced = new Set<string>();
  const look = async (): Promise<void> => {
    for (const file of edits()) {
      if (announced.has(file)) continue;
      announced.add(file);
      await redis.sadd(keys.unloadedEdits, file);
      log.warn(needsRestart([file]));
    }
  };
  return chore(
    { everyMs: SECOND, bells: [homeBell(home)], onError: logFailure(log, 'watching the settings') },
    look,
  );
}

/** Gives a function for those of the files read once that have changed since. */
function editsFromNow(home: Home): () => string[] {
  const atStart = stampsOf(home);
  return () => {
    const now = stampsOf(home);
    return [...new Set([...atStart.keys(), ...now.keys()])].filter(
      (file) => now.get(file) !== atStart.get(file),
    );
  };
}

function stampsOf(home: Home): Map<string, string | undefined> {
  const tools = (ifExists(() => readdirSync(home.tools)) ?? []).filter((file) =>
    /^[^.].*\.m?[jt]s$/.test(file),
  );
  const paths = [home.settings, home.secrets, ...tools.map((file) => join(home.tools, file))];
  return new Map(paths.map((path) => [relative(home.root, path), stampOf(path)]));
}

const needsRestart = (files: string[]): string =>
  `${files.join(', ')} changed after the hub started. Restart the hub to use the change.`;

/** Makes a command see the agents as the running hub does, bad edits and all, and says where it cannot. */
export async function alignWithHub({ roster, log }: Watched, redis: Redis): Promise<void> {
  if (!(await runningHub(redis))) return;
  const [kept, unloaded] = await Promise.all([
    redis.hgetall(keys.keptAgents),
    redis.smembers(keys.unloadedEdits),
  ]);
  roster.keep(kept);
  if (unloaded.length > 0) log.warn(needsRestart(unloaded.toSorted()));
}
