/** Wires a fleet's parts together. */

import { hostname } from 'node:os';
import { Admissions } from '../../queues/admissions.ts';
import { Followers } from '../../queues/followers.ts';
import { RunQueue } from '../../queues/run-queue.ts';
import { type RunWorker, startWorker } from '../../queues/worker.ts';
import { digestOfAgent } from '../../src/config/home-digests.ts';
import { ownAddresses } from '../../src/config/owner.ts';
import { hasStopFile } from '../../src/governance/brakes.ts';
import { whyNoRoom } from '../../src/governance/disk-halt.ts';
import { whyRevoked } from '../../src/governance/revocations.ts';
import { Archive } from '../../src/journal/archive.ts';
import { History } from '../../src/journal/history.ts';
import { markOverdueRuns } from '../../src/journal/turns.ts';
import { activityBell } from '../../src/store/activity.ts';
import type { Redis } from '../../src/store/connection.ts';
import { members, nameOf } from '../../src/store/presence.ts';
import { tracingOf } from '../../src/telemetry/tracing.ts';
import { AgentSupervisor } from '../../supervisors/agents.ts';
import { createGuard } from '../../supervisors/breakers.ts';
import { whyHeld } from '../../supervisors/holds.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { audiencesOf } from './destinations.ts';
import { reportServers } from './mcp-servers.ts';
import { placementOf, staysOnHub } from './placement.ts';
import { requireSecrets } from './setup.ts';

/** `isGuest` says that another process may be archiving. */
export function openFleet(setup: Setup, redis: Redis, { isGuest = false } = {}): Fleet {
  const { home, settings, roster, shelf, tools, secrets, redact, models, clock, log } = setup;
  const findAgent = roster.find.bind(roster);
  const concurrencyOf = (name: string): number => {
    const agent = findAgent(name);
    return typeof agent === 'string' ? 1 : agent.concurrency;
  };
  const worker = nameOf({ pid: process.pid, host: hostname() });
  const claimer = { redis, clock, worker, seesStopFile: () => hasStopFile(home) };
  const isShared = settings.redis !== undefined;
  const fileOf = (name: string): string | undefined => {
    const agent = isShared ? findAgent(name) : '';
    return typeof agent === 'string' ? undefined : digestOfAgent(agent);
  };
  let isCopy = (): boolean => false;
  // The STOP file of a copy stops that worker, and must not end the owner's runs elsewhere.
  const haltsAll = (): boolean => !isCopy() && hasStopFile(home);
  const queue = new RunQueue({ ...claimer, seesStopFile: haltsAll, concurrencyOf, fileOf, log });
  const history = new History(redis, new Archive(home.runs));
  const tracing = tracingOf(setup);
  const admissions = new Admissions({
    redis,
    queue,
    clock,
    redact,
    tracing,
    findAgent,
    mayBeCutOff: isShared && isGuest,
    whyNoRoom: () => whyNoRoom(redis, setup),
  });

  const work = async (onCopy = isCopy): Promise<RunWorker> => {
    isCopy = onCopy;
    requireSecrets(setup);
    setup.lend(fleet);
    const workers = (await members(redis)).filter(({ role }) => role === 'worker');
    if (workers.length === 0) await markOverdueRuns(redis, clock());
    else if (!isCopy() && workers.every(({ copy }) => copy))
      await markOverdueRuns(redis, clock(), (agent) => staysOnHub(agent, setup));
    reportServers(setup, redis);
    const means = {
      toolbox: {
        tools,
        shelf,
        secrets,
        redact,
        findAgent,
        home,
        env: setup.env,
        redis,
        named: [...Object.keys(settings.web.headers), ...ownAddresses(settings)],
        approvalTimeoutMs: settings.approvals.timeout,
        awaitServers: setup.mcp.ready.bind(setup.mcp),
        readPage: setup.readPage,
        whyRevoked: (tool: string, agent: string) => whyRevoked(redis, tool, agent),
      },
      succession: new Followers({
        redis,
        roster,
        queue,
        redact,
        log,
        whyHeld: (agent) => whyHeld(redis, agent, clock()),
      }),
      hasAudience: audiencesOf(settings).length > 0,
      guard: createGuard({ redis, clock, log, onClosed: () => queue.unpark() }),
      models,
      redis,
      budget: { ...settings.budget, timezone: settings.timezone },
      clock,
      random: Math.random,
    };
    const runner = new AgentSupervisor(claimer, means, log, tracing);
    const placement = isShared ? placementOf(setup, isCopy) : undefined;
    return startWorker({
      redis,
      queue,
      admissions,
      history,
      runner,
      concurrency: settings.concurrency,
      activity: activityBell(redis, clock),
      placement,
      log,
    });
  };
  const stop = async (): Promise<void> => {
    await Promise.all([queue.stop(), ...setup.connectors.map(async (connector) => connector.disconnect?.())]);
  };
  const fleet = { setup, redis, history, admissions, queue, claimer, work, stop };
  return fleet;
}
