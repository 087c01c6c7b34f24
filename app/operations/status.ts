import { readCursor } from '../../queues/cursors.ts';
import { nextDue } from '../../queues/due-times.ts';
import { type OutboxStatus, outboxStatus } from '../../queues/outbox-status.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { RosterEntry } from '../../src/config/roster.ts';
import type { Mode } from '../../src/config/words.ts';
import { hasStopFile, isHalted, pausedAgents } from '../../src/governance/brakes.ts';
import { whyNoRoom } from '../../src/governance/disk-halt.ts';
import { revocations } from '../../src/governance/revocations.ts';
import { countPending } from '../../src/journal/decisions.ts';
import { spentByAgents, spentToday } from '../../src/journal/spending.ts';
import { lastRun, lineLength } from '../../src/journal/standing.ts';
import { type Redis, withoutPassword } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { type Aside, type Member, members, workersAside } from '../../src/store/presence.ts';
import { iso } from '../../src/system/clock.ts';
import { stateOf, waitMs } from '../../supervisors/breaker-rules.ts';
import { readBreakers } from '../../supervisors/breakers.ts';
import type { Setup } from './fleet.ts';

export interface AgentStatus {
  name: string;
  mode: Mode;
  paused: boolean;
  nextRunAt: string | null;
  /** How many of its runs have not ended, apart from those that wait for approval. */
  pending: number;
  spentTodayUsd: number;
  /** Null also once retention has removed that run. */
  lastRunId: string | null;
  lastRunAt: string | null;
  /** Why it is not normal, or what is wrong with its file. */
  detail: string | null;
}

export interface Status {
  halted: boolean;
  /** The owner's halt comes first, if there are both. */
  haltedBy: 'owner' | 'disk' | null;
  /** Why the disk halts the fleet, if it does. */
  diskFull: string | null;
  redis: string;
  spentTodayUsd: number;
  dailyBudgetUsd: number;
  agents: AgentStatus[];
  /** Those that have seen a failure lately. `probeAt` is when an open one lets a probe through. */
  breakers: { name: string; state: ReturnType<typeof stateOf>; detail: string; probeAt: string | null }[];
  /** How many approvals are pending. */
  approvals: number;
  revoked: { tool: string; agent: string | null }[];
  processes: Omit<Member, 'id' | 'pidSpace'>[];
  /** The workers that take no runs, each with why. They are not among `processes`. */
  aside: Aside[];
  inbox: { waiting: number; rejected: number };
  outbox: OutboxStatus;
  /** Why the owner is not heard on Telegram, if that is so. */
  deaf: string | null;
}

export async function fleetStatus(
  { redis, address }: { redis: Redis; address: string },
  { home, roster, settings, destinations }: Pick<Setup, 'home' | 'roster' | 'settings' | 'destinations'>,
  now: number,
): Promise<Status> {
  const [spent, halted, paused, breakers, outbox, alive, waiting, rejected, approvals, revoked, agents] =
    await Promise.all([
      spentToday(redis, now, settings.timezone),
      isHalted(redis),
      pausedAgents(redis),
      readBreakers(redis),
      outboxStatus(redis, destinations),
      members(redis),
      redis.xlen(keys.inbox),
      redis.xlen(keys.rejected),
      countPending(redis, now),
      revocations(redis),
      Promise.all(roster.all().map((entry) => agentStatus(redis, entry, now))),
    ]);
  const [spentBy, aside, diskFull = null] = await Promise.all([
    spentByAgents(redis, spent.day),
    workersAside(redis),
    whyNoRoom(redis, { home, settings }),
  ]);
  // The hub is a worker too, and is listed once.
  const processes = alive
    .filter(
      (one) =>
        one.role === 'hub' ||
        !alive.some(({ role, host, pid }) => role === 'hub' && host === one.host && pid === one.pid),
    )
    .map(({ role, host, pid, copy }) => ({ role, host, pid, copy }))
    .toSorted((a, b) => a.role.localeCompare(b.role) || a.pid - b.pid);
  const haltedBy = halted || hasStopFile(home) ? 'owner' : diskFull === null ? null : 'disk';
  return {
    halted: haltedBy !== null,
    haltedBy,
    diskFull,
    redis: withoutPassword(address),
    spentTodayUsd: spent.usd,
    dailyBudgetUsd: settings.budget.dailyUsd,
    agents: agents.map((agent) => ({
      ...agent,
      paused: paused.includes(agent.name),
      spentTodayUsd: spentBy.get(agent.name) ?? 0,
    })),
    breakers: breakers.map((breaker) => ({
      name: breaker.name,
      state: stateOf(breaker),
      detail: breaker.detail,
      probeAt: stateOf(breaker) === 'open' ? iso(now + waitMs(breaker, now)) : null,
    })),
    approvals,
    revoked: revoked.map(({ tool, agent = null }) => ({ tool, agent })),
    processes,
    aside,
    inbox: { waiting, rejected },
    outbox,
    deaf: await whyDeaf(redis, settings),
  };
}

export const whyDeaf = async (redis: Redis, { telegram }: Setup['settings']): Promise<string | null> =>
  telegram ? redis.hget(keys.telegram, 'deaf') : null;

async function agentStatus(
  redis: Redis,
  { name, agent, problems }: RosterEntry,
  now: number,
): Promise<Omit<AgentStatus, 'paused' | 'spentTodayUsd'>> {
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
    lastRunId: last && !last.pruned ? last.runId : null,
    lastRunAt: last ? iso(last.at) : null,
    detail: fileProblems[0] ?? (last && last.mode !== 'normal' ? last.detail : null),
  };
}
