/** The messages that sum things up: after a start, after missed due times, and each day. */
import type { News, NewsOf } from '../../src/journal/news.ts';
import { counted, oneLine, shortId, tally, usd } from '../../src/system/text.ts';
import { type Desk, lines } from './desk.ts';
import { isOpen } from './incidents.ts';

const list = (heading: string, items: string[]): string | false =>
  items.length > 0 && lines(heading, ...items.map((item) => `- ${item}`));

/** After an orderly stop there is something to say only if a due time was missed. */
export function sumUpStart(desk: Desk, { crashed, missed, caughtUp, resumed }: NewsOf<'started'>): void {
  const { say } = desk.facts;
  if (!crashed && missed.length === 0) return;
  const inDoubt = resumed.filter(({ unknown }) => unknown.length > 0);
  desk.told.summarised = inDoubt.map(({ runId }) => runId);
  const body = lines(
    missed.length > 0 && say.missed([...new Set(missed)].join(', ')),
    caughtUp.length > 0 && say.caughtUp(tally(caughtUp)),
    resumed.length > 0 && say.resumed(tally(resumed.map(({ agent }) => agent))),
    list(
      say.inDoubt,
      inDoubt.map(
        ({ agent, runId, unknown }) => `${agent}: ${tally(unknown)} (arnes trace ${shortId(runId)})`,
      ),
    ),
  );
  desk.send({ kind: 'summary', text: lines(crashed ? say.crashed : say.started, body || say.nothingLost) });
}

/** For due times missed with the hub up, as when the machine was asleep. A frequent agent's wait for the digest. */
export function sumUpMissed(desk: Desk, news: readonly News[]): void {
  const agents = news
    .flatMap((item) => (item.type === 'ended' && item.outcome === 'missed' && !item.silent ? item.agent : []))
    .filter((agent) => !desk.facts.agent(agent)?.frequent);
  if (agents.length > 0) desk.send({ kind: 'summary', text: desk.facts.say.missed(tally(agents)) });
}

export interface DigestFacts {
  day: string;
  halted: boolean;
  paused: string[];
  undecided: number;
}

export function digest(desk: Desk, { day, halted, paused, undecided }: DigestFacts): void {
  const { told } = desk;
  const { say } = desk.facts;
  const unhealthy = [
    ...[...told.incidents.values()]
      .filter(
        (incident) => isOpen(incident) && incident.subjects.some((subject) => !subject.startsWith('agent:')),
      )
      .map(({ alert }) => oneLine(alert.split('\n')[0] ?? '', 240)),
    ...[...told.badRuns].map(([agent, { detail }]) => `${agent}: ${detail}`),
  ];
  const body = lines(
    halted && say.halted,
    undecided > 0 && say.undecided(undecided),
    paused.length > 0 && say.paused(paused.toSorted().join(', ')),
    list(say.unhealthy, unhealthy),
    told.missed.size > 0 && say.missed(counted(told.missed).join(', ')),
    told.spentUsd > 0 && say.spent(usd(told.spentUsd)),
    list(say.silentWrites, counted(told.silentWrites)),
  );
  if (body) desk.send({ kind: 'digest', text: lines(say.digest(day), body) });
  Object.assign(told, { digestDay: day, spentUsd: 0, silentWrites: new Map(), missed: new Map() });
}
