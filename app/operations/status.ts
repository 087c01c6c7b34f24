import { readCursor } from '../../queues/cursors.ts';
import { nextDue } from '../../queues/due-times.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { Roster, RosterEntry } from '../../src/config/roster.ts';
import type { Mode } from '../../src/config/words.ts';
import { lastRun, lineLength, spentOn } from '../../src/journal/standing.ts';
import { type Redis, withoutPassword } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { type Member, members } from '../../src/store/presence.ts';
import { iso, localDay } from '../../src/system/clock.ts';

export interface AgentStatus {
  name: string;
  mode: Mode;
  nextRunAt: string | null;
  /** How many of its runs have not ended. */
  pending: number;
  lastRunId: string | null;
  lastRunAt: string | null;
  /** Why it is not normal, or what is wrong with its file. */
  detail: string | null;
}

export interface Status {
  halted: boolean;
  redis: string;
  spentTodayUsd: number;
  agents: AgentStatus[];
  breakers: { name: string; state: string }[];
  processes: Omit<Member, 'id'>[];
  inbox: { waiting: number; rejected: number };
}

export async function fleetStatus(
  { redis, address }: { redis: Redis; address: string },
  roster: Roster,
  { now, timezone }: { now: number; timezone: string },
): Promise<Status> {
  const [spentTodayUsd, alive, waiting, rejected, agents] = await Promise.all([
    spentOn(redis, localDay(now, timezone)),
    members(redis),
    redis.xlen(keys.inbox),
    redis.xlen(keys.rejected),
    Promise.all(roster.all().map((entry) => agentStatus(redis, entry, now))),
  ]);
  // The hub is a worker too, and is listed once.
  const processes = alive
    .filter(
      (one) =>
        one.role === 'hub' ||
        !alive.some(({ role, host, pid }) => role === 'hub' && host === one.host && pid === one.pid),
    )
    .map(({ role, host, pid }) => ({ role, host, pid }))
    .toSorted((a, b) => a.role.localeCompare(b.role) || a.pid - b.pid);
  // This version has no kill switch and no breakers, so nothing can be halted or open.
  return {
    halted: false,
    redis: withoutPassword(address),
    spentTodayUsd,
    agents,
    breakers: [],
    processes,
    inbox: { waiting, rejected },
  };
}

async function agentStatus(
  redis: Redis,
  { name, agent, problems }: RosterEntry,
  now: number,
): Promise<AgentStatus> {
  const [last, pending, { cursor }] = await Promise.all([
    lastRun(redis, name),
    lineLength(redis, name),
    readCursor(redis, name),
  ]);
  const next = agent?.schedule && nextDue(cursor, agent.schedule, now);
  const fileProblems = problems.map(
    (problem) => `${agent ? 'runs its last good version: ' : ''}${describeProblem(problem)}`,
  );
  return {
    name,
    mode: agent ? (last?.mode ?? 'normal') : 'dead',
    nextRunAt: next === undefined ? null : iso(next),
    pending,
    lastRunId: last?.runId ?? null,
    lastRunAt: last ? iso(last.at) : null,
    detail: fileProblems[0] ?? (last && last.mode !== 'normal' ? last.detail : null),
  };
}
