/** The agents that have stopped firing, or that fire and fail, each with why. */
import { readCursor } from '../../queues/cursors.ts';
import { type Cursor, settle } from '../../queues/due-times.ts';
import type { Agent } from '../../src/config/agent.ts';
import { formatDuration, MINUTE } from '../../src/config/duration.ts';
import type { Schedule } from '../../src/config/schedule.ts';
import { agentBreaker } from '../../src/executor/guard.ts';
import { pausedAgents } from '../../src/governance/brakes.ts';
import { spentToday, UNATTENDED_SHARE } from '../../src/journal/spending.ts';
import { lastRun, unendedScheduledRun } from '../../src/journal/standing.ts';
import { readJournal } from '../../src/journal/stream.ts';
import type { Redis } from '../../src/store/connection.ts';
import { runningHub } from '../../src/store/presence.ts';
import { localMinute } from '../../src/system/clock.ts';
import { count, oneLine, shortId, usd } from '../../src/system/text.ts';
import { stateOf } from '../../supervisors/breaker-rules.ts';
import { readBreaker } from '../../supervisors/breakers.ts';
import type { Setup } from '../operations/fleet.ts';
import { ok, type Probe, problem, some, type Verdict, warning } from './finding.ts';
import { START } from './hub.ts';

/** The hub looks at every schedule at least once a minute. */
const GRACE_MS = 2 * MINUTE;

type Scheduled = Agent & { schedule: Schedule };

const isScheduled = (agent: Agent): agent is Scheduled => agent.schedule !== undefined;

export function agentProbes(redis: Redis, setup: Setup): Probe[] {
  const agents = setup.roster.all().flatMap(({ agent }) => agent ?? []);
  const now = setup.clock();
  const probe = (subject: string, ask: Probe['ask']): Probe => ({
    area: 'agents',
    subject,
    remedy: 'See `arnes status`.',
    ask,
  });
  return [
    probe('schedules', () => ofSchedules(redis, agents, { now, timezone: setup.settings.timezone })),
    probe('budget', () => ofBudget(redis, setup, now)),
    ...agents.map((agent) =>
      probe(agent.name, async () => [
        ...(await ofLastRun(redis, agent, now)),
        ...(isScheduled(agent) ? await ofUnendedRun(redis, agent, now) : []),
      ]),
    ),
  ];
}

async function ofSchedules(
  redis: Redis,
  agents: Agent[],
  { now, timezone }: { now: number; timezone: string },
): Promise<Verdict[]> {
  const [hub, pausedNames] = await Promise.all([runningHub(redis), pausedAgents(redis)]);
  const paused = agents.filter(({ name }) => pausedNames.includes(name));
  const active = agents.filter(isScheduled).filter((agent) => !paused.includes(agent));
  const standings = await Promise.all(
    active.map(async (agent) => {
      const { cursor } = await readCursor(redis, agent.name);
      return {
        name: agent.name,
        since: overdueSince(agent, cursor, now),
        hasMissed: missedItsLast(agent, cursor),
      };
    }),
  );
  const overdue = standings.filter(({ since }) => since !== undefined);
  const missed = standings.filter(({ since, hasMissed }) => since === undefined && hasMissed);
  const names = (all: { name: string }[]): string => some(all.map(({ name }) => name));

  const verdicts: Verdict[] = [];
  if (overdue.length > 0) {
    const first = localMinute(Math.min(...overdue.map(({ since = now }) => since)), timezone);
    verdicts.push(
      problem(
        `${count(overdue.length, 'agent')} stopped firing, the first at ${first}: ${names(overdue)}.`,
        hub ? 'The hub runs, and is not keeping its schedules. See its log, and restart it.' : START,
      ),
    );
  }
  if (missed.length > 0)
    verdicts.push(
      warning(
        `The last due time was missed, with no hub to run it: ${names(missed)}.`,
        '`arnes trigger AGENT` runs one now. A longer `late` lets the hub catch up by itself.',
      ),
    );
  if (paused.length > 0)
    verdicts.push(
      warning(`Paused: ${names(paused)}.`, 'Run `arnes resume AGENT` for each that should work.'),
    );
  return verdicts.length > 0
    ? verdicts
    : [ok(`${count(active.length, 'schedule')}, with no due time overdue.`)];
}

/** The first due time that should have an outcome by now, and has none. A schedule that no hub has seen owes nothing. */
function overdueSince(agent: Scheduled, cursor: Cursor | undefined, now: number): number | undefined {
  const due = cursor && settle(cursor, agent, now - GRACE_MS).due;
  return due?.kind === 'missed' ? due.first : due?.dueAt;
}

/** A cursor stands on the due time that it last settled, and keeps those that were not missed. */
const missedItsLast = ({ schedule }: Scheduled, cursor: Cursor | undefined): boolean =>
  cursor?.signature === schedule.signature &&
  schedule.after(cursor.through) !== undefined &&
  schedule.upTo(cursor.through) === cursor.through &&
  !cursor.kept.some(({ last }) => last === cursor.through);

async function ofLastRun(redis: Redis, { name }: Agent, now: number): Promise<Verdict[]> {
  const [last, breaker] = await Promise.all([lastRun(redis, name), readBreaker(redis, agentBreaker(name))]);
  if (!last || last.mode === 'normal') return [];
  const trace = `\`arnes trace ${shortId(last.runId)}\` shows why.`;
  const how = `${formatDuration(Math.max(0, now - last.at))} ago: ${oneLine(last.detail, 300)}`;
  if (stateOf(breaker) !== 'closed')
    return [
      problem(
        `It keeps failing, so its breaker skips its due times. The last run ended ${how}`,
        `${trace} Once that is mended, run \`arnes resume ${name}\`.`,
      ),
    ];
  return [
    last.mode === 'dead'
      ? problem(`Its last run failed ${how}`, trace)
      : warning(`Its last run was partial ${how}`, trace),
  ];
}

/** A slow run may overlap the next due time. One that has outlasted two holds its agent up. */
async function ofUnendedRun(redis: Redis, { name, schedule }: Scheduled, now: number): Promise<Verdict[]> {
  const runId = await unendedScheduledRun(redis, name);
  const [admitted] = runId === undefined ? [] : await readJournal(redis, runId, 1);
  if (runId === undefined || !admitted) return [];
  const next = schedule.after(admitted.at);
  const second = next === undefined ? undefined : schedule.after(next);
  if (second === undefined || second > now || now - admitted.at < GRACE_MS) return [];
  const id = shortId(runId);
  return [
    problem(
      `Run ${id} has not ended in ${formatDuration(now - admitted.at)}, and holds back its later due times.`,
      `\`arnes trace ${id}\` shows what it waits for, and \`arnes cancel ${id}\` ends it. \`limits.timeout\` bounds the next.`,
    ),
  ];
}

async function ofBudget(redis: Redis, { settings }: Setup, now: number): Promise<Verdict[]> {
  const spent = (await spentToday(redis, now, settings.timezone)).usd;
  const most = UNATTENDED_SHARE * settings.budget.dailyUsd;
  if (spent === 0 || spent < 0.9 * most) return [];
  return [
    (spent >= most ? problem : warning)(
      `${usd(spent)} is spent today, and scheduled runs stop at ${usd(most)}.`,
      'Raise `budget.dailyUsd` and restart the hub, or wait for midnight.',
    ),
  ];
}
