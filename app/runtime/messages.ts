/** Wires the way from the news to the owner: the herald, the rules for alerts, and the outbox. */
import { type HeraldOptions, startHerald } from '../../queues/herald.ts';
import { type Deliver, Outbox } from '../../queues/outbox.ts';
import { DAY, HOUR } from '../../src/config/duration.ts';
import type { Schedule } from '../../src/config/schedule.ts';
import { isHalted, pausedAgents } from '../../src/governance/brakes.ts';
import { redToolsOf } from '../../src/governance/policy.ts';
import type { Message } from '../../src/journal/message.ts';
import { spentToday } from '../../src/journal/spending.ts';
import { countUndecided } from '../../src/journal/standing.ts';
import { iso, localTime } from '../../src/system/clock.ts';
import { compose } from '../../supervisors/alerts/compose.ts';
import type { Facts } from '../../supervisors/alerts/desk.ts';
import { phrasesFor } from '../../supervisors/alerts/phrases.ts';
import { parseTold, storeTold } from '../../supervisors/alerts/told.ts';
import type { ChildSpec } from '../../supervisors/supervisor.ts';
import type { Fleet } from '../operations/fleet.ts';
import { audiencesOf, usualDestinations } from './destinations.ts';

/** They stop in reverse, so the outbox still delivers what the herald has to say at the last. */
export function messageServices(fleet: Fleet, destinations: Record<string, Deliver>): ChildSpec[] {
  const { redis, setup } = fleet;
  const outbox = new Outbox(redis, destinations, setup.log);
  return [
    ...outbox.destinations.map((name) => ({ name: `${name} outbox`, start: () => outbox.serve(name) })),
    {
      name: 'herald',
      start: () => startHerald({ redis, outbox, compose: composer(fleet), clock: setup.clock }),
    },
  ];
}

const composer =
  ({
    redis,
    setup: { settings, roster, tools, models, destinations, clock, env, redact },
  }: Fleet): HeraldOptions['compose'] =>
  async (stored, news) => {
    const now = clock();
    const { timezone, budget, notify } = settings;
    const { day, usd: spentUsd } = await spentToday(redis, now, timezone);
    const facts: Facts = {
      now,
      say: phrasesFor(settings.language, env),
      audiences: audiencesOf(settings),
      budget: { dailyUsd: budget.dailyUsd, day, spentUsd },
      usual: usualDestinations(settings),
      models: [...models.keys()],
      agent(name) {
        const agent = roster.find(name);
        return typeof agent === 'string'
          ? undefined
          : {
              frequent: isFrequent(agent.schedule, now),
              deliver: reachable(agent.deliver, destinations),
              goAhead: agent.goAhead,
              hasRedTool: redToolsOf(agent, tools).length > 0,
            };
      },
    };

    const digestDay = latestDigestDay(now, timezone, notify.digest);
    const before = { digestDay, ...parseTold(stored) };
    // A day that is far ahead came from a wrong clock, and must not hold up the digests until it arrives.
    const daysAhead = (Date.parse(before.digestDay) - Date.parse(digestDay)) / DAY;
    const due =
      daysAhead === 0 || daysAhead === 1
        ? undefined
        : {
            day: digestDay,
            halted: await isHalted(redis),
            paused: await pausedAgents(redis),
            undecided: await countUndecided(redis),
          };
    const { told, messages } = compose(before, news, facts, due);
    const wanted = messages.filter(({ kind }) => kind !== 'digest' || notify.digest !== 'off');
    return {
      told: storeTold(told),
      messages: wanted.map((message) => ({
        ...addressed(message, facts, destinations),
        text: redact(message.text).toWellFormed(),
      })),
    };
  };

/** What is meant for a chat that has gone since, or that others now read, goes where the rest does. */
function addressed(
  { isPublishable, ...message }: Message,
  { usual, audiences }: Facts,
  destinations: string[],
): Message {
  const isOpen = (name: string): boolean =>
    destinations.includes(name) && (isPublishable || !audiences.includes(name));
  const chat = message.chat && isOpen(message.chat.to) ? message.chat : undefined;
  return { ...message, chat, to: chat ? [chat.to] : (message.to ?? usual).filter(isOpen) };
}

/** Reports that are meant only for destinations that are not set up go to the log. */
function reachable(wanted: string[] | undefined, destinations: string[]): string[] | undefined {
  return wanted?.length && !wanted.some((name) => destinations.includes(name)) ? ['log'] : wanted;
}

function isFrequent(schedule: Schedule | undefined, now: number): boolean {
  const next = schedule?.after(now);
  if (next === undefined || next - now >= HOUR) return false;
  const then = schedule?.after(next);
  return then !== undefined && then - next < HOUR;
}

/** The latest local day on which the digest's time has come. */
function latestDigestDay(now: number, timezone: string, time: string): string {
  const [day = '', clock = ''] = localTime(now, timezone).split(' ');
  return time === 'off' || clock >= time.padStart(5, '0') ? day : iso(Date.parse(day) - DAY).slice(0, 10);
}
