/** The services that make a process the hub, under one supervisor. */

import { startInbox } from '../../queues/inbox.ts';
import { type CatchUp, Scheduler } from '../../queues/scheduler.ts';
import { SECOND } from '../../src/config/duration.ts';
import { sendNews } from '../../src/journal/news.ts';
import { ringReminders } from '../../src/journal/reminders.ts';
import { activityBell } from '../../src/store/activity.ts';
import { chore } from '../../src/system/chore.ts';
import { repeat, type Service, Services } from '../../src/system/service.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import { whyHeld } from '../../supervisors/holds.ts';
import { Supervisor } from '../../supervisors/supervisor.ts';
import { startJudging } from '../evals/judging.ts';
import type { Fleet } from '../operations/fleet.ts';
import { Pace } from '../telegram/pace.ts';
import { crashNews } from './crash-news.ts';
import { destinationsOf } from './destinations.ts';
import { DiskWatch } from './disk-watch.ts';
import { startHeartbeat } from './heartbeat.ts';
import { stopWithin } from './lifecycle.ts';
import { keepPublished } from './likeness.ts';
import { listNewServers } from './mcp-servers.ts';
import { messageServices } from './messages.ts';
import { SERVICES } from './policies.ts';
import { startPruning } from './pruning.ts';
import { watchAgents, watchSettings } from './reload.ts';
import { dropBreakersOfRemoved, type Found, markHubUp, survey } from './start-up.ts';

export interface HubServicesOptions {
  hurry?: AbortSignal;
  /** The root has started them again, after a crash within this process. */
  restarted: boolean;
  serve(this: void): Promise<Service>;
}

export async function startHubServices(
  fleet: Fleet,
  { hurry, restarted, serve }: HubServicesOptions,
): Promise<Supervisor> {
  const { redis, setup, admissions, history } = fleet;
  const { settings, redact, clock, log } = setup;
  const pace = new Pace();
  const disk = new DiskWatch(setup, redis, pace);

  await dropBreakersOfRemoved(fleet);
  let found: Found | undefined = await survey(redis);
  found.crashed ||= restarted;
  const sumUp = async (catchUp: CatchUp): Promise<void> => {
    const { crashed = false, resumed = [] } = found ?? {};
    await sendNews(redis, { type: 'started', crashed, resumed, ...catchUp });
    found = undefined;
  };

  const supervisor = await Supervisor.start(
    { name: 'services', ...SERVICES, ...crashNews(() => redis, log), log },
    [
      // First, so that a port which is taken stops the start before any run is resumed.
      { name: 'HTTP', start: serve },
      ...(settings.redis === undefined
        ? []
        : [{ name: 'home digests', start: () => keepPublished(setup, redis) }]),
      { name: 'mark', start: () => markHubUp(redis, () => found === undefined) },
      ...messageServices(fleet, destinationsOf(setup, redis, pace)),
      { name: 'disk watch', start: () => disk.start() },
      { name: 'worker', start: async () => stopWithin(await fleet.work(), hurry) },
      {
        name: 'MCP servers',
        start: async () => ({
          ...(await listNewServers(setup)),
          below: () => ({ children: setup.mcp.branches() }),
        }),
      },
      { name: 'schedules', start: () => startSchedules(fleet, sumUp) },
      {
        name: 'reminders',
        start: () =>
          chore(
            {
              everyMs: SECOND / 2,
              bells: [activityBell(redis, clock)],
              onError: logFailure(log, 'ringing reminders'),
            },
            () => ringReminders(redis, clock()),
          ),
      },
      { name: 'settings watch', start: () => watchSettings(setup, redis) },
      { name: 'inbox', start: () => startInbox({ redis, admissions, history, redact, log }) },
      { name: 'judge', start: () => startJudging(fleet) },
      { name: 'pruning', start: () => startPruning(setup, redis) },
    ],
  );
  const { heartbeatUrl, telegram } = settings;
  if (telegram) {
    const { telegramServices } = await import('../telegram/telegram.ts');
    for (const service of telegramServices(fleet, telegram)) await supervisor.add(service);
  }
  if (heartbeatUrl)
    await supervisor.add({
      name: 'heartbeat',
      start: () =>
        startHeartbeat(heartbeatUrl, fleet, () => [
          ...supervisor.down(),
          ...(disk.isFull ? ['the disk'] : []),
        ]),
    });
  return supervisor;
}

const startSchedules = (
  { redis, setup, admissions }: Fleet,
  onCaughtUp: (catchUp: CatchUp) => Promise<void>,
): Promise<Service> =>
  Services.start(async (services) => {
    const { roster, clock, log } = setup;
    const scheduler = services.add(
      new Scheduler({
        redis,
        roster,
        admissions,
        whyHeld: (agent) => whyHeld(redis, agent, clock()),
        clock,
        log,
      }),
    );
    await onCaughtUp(await scheduler.start());
    services.add(await watchAgents(setup, redis, () => scheduler.sync()));
    // An alarm that was set by a wrong clock never rings, so the schedules are also looked at on the monotonic one.
    services.add(repeat(10 * SECOND, () => scheduler.check(), logFailure(log, 'checking the schedules')));
    return {};
  });
