/** Turns news into messages for the owner. It reads no clock and no store: all that it knows is passed in. */

import { formatDuration, MINUTE } from '../../src/config/duration.ts';
import { formatSize } from '../../src/config/size.ts';
import type { Message } from '../../src/journal/message.ts';
import type { News, NewsOf } from '../../src/journal/news.ts';
import { LOCKOUTS } from '../../src/models/recovery.ts';
import { usd } from '../../src/system/text.ts';
import { approvalText, howToAnswer } from './approval-text.ts';
import { Desk, type Facts, lines } from './desk.ts';
import { hearOfEnd } from './ended-runs.ts';
import { type DigestFacts, digest, sumUpMissed, sumUpStart } from './summaries.ts';
import type { Told } from './told.ts';

const WARNING_SHARE = 0.8;

/** With `due`, the digest follows the news. */
export function compose(
  before: Told,
  news: readonly News[],
  facts: Facts,
  due?: DigestFacts,
): { told: Told; messages: Message[] } {
  const desk = new Desk(structuredClone(before), facts);
  desk.settle();
  watchBudget(desk);
  for (const item of news) hear(desk, item);
  sumUpMissed(desk, news);
  if (due) {
    forgetRemoved(desk);
    digest(desk, due);
  }
  return { told: desk.told, messages: desk.messages };
}

function hear(desk: Desk, news: News): void {
  const { say } = desk.facts;
  switch (news.type) {
    case 'ended':
      return hearOfEnd(desk, news);
    case 'started':
      forgetRemoved(desk);
      return sumUpStart(desk, news);
    case 'breaker':
      return hearOfBreaker(desk, news);
    case 'asked':
      return hearOfQuestion(desk, news);
    case 'notice':
      return desk.send({ kind: 'notice', text: news.text, chat: news.chat });
    case 'reminder': {
      const { agent, runId, chat, text, lateMs } = news;
      const late = lateMs > 2 * MINUTE && say.reminderLate(formatDuration(lateMs));
      return desk.send({ kind: 'reminder', text: lines(say.reminder(text), late), agent, runId, chat });
    }
    case 'deaf':
      if (news.detail === undefined) return desk.mend((subject) => subject === 'deaf');
      return desk.raise('deaf', 'deaf', { text: say.deaf(news.detail) });
    case 'disk': {
      if (!news.short) return desk.mend((subject) => subject === 'disk');
      const { path, freeBytes, resumeBytes } = news.short;
      const text = say.diskFull(path, formatSize(freeBytes), formatSize(resumeBytes));
      return desk.raise('disk', 'disk', { text });
    }
    case 'late_result': {
      const { agent, runId, tool, ok, text } = news;
      return desk.send({ kind: 'warning', text: say.lateResult(agent, tool, ok, text), agent, runId });
    }
    case 'service': {
      const cause = `service:${news.name}`;
      if (news.detail === undefined) return desk.mend((subject) => subject === cause);
      return desk.raise(cause, cause, { text: say.serviceDown(news.name, news.detail) });
    }
    case 'unlisted': {
      const unlisted = news.servers.map(({ name }) => `unlisted:${name}`);
      for (const { name, detail } of news.servers)
        if (detail) desk.raise(`unlisted:${name}`, `unlisted:${name}`, { text: say.unlisted(name, detail) });
      return desk.mend((subject) => subject.startsWith('unlisted:') && !unlisted.includes(subject));
    }
    case 'files': {
      const broken = news.broken.map(({ agent }) => `file:${agent}`);
      for (const { agent, detail } of news.broken)
        desk.raise(`file:${agent}`, `file:${agent}`, { text: say.fileBroken(agent, detail), agent });
      return desk.mend((subject) => subject.startsWith('file:') && !broken.includes(subject));
    }
  }
}

/** On the interactive route the owner is there, and is asked in place: in the terminal, or in their chat. */
function hearOfQuestion(desk: Desk, { approval, chat }: NewsOf<'asked'>): void {
  const { id: approvalId, agent, runId, route, expiresAt } = approval;
  const { say, now } = desk.facts;
  if ((route === 'interactive' && !chat) || Date.parse(expiresAt) <= now) return;
  const text = lines(approvalText(approval, say, now), !chat && howToAnswer(approval, say));
  desk.send({ kind: 'approval', text, agent, runId, approvalId, chat });
}

/** A fallback would hide a model's trouble. That of a tool or an agent shows in bad runs, which have their own alerts. */
function hearOfBreaker(desk: Desk, { name, state, kind, detail, fallbacks }: NewsOf<'breaker'>): void {
  const { say } = desk.facts;
  const [, model] = /^model:(.*)/s.exec(name) ?? [];
  if (model === undefined) return;
  if (state === 'closed') {
    // Nothing will probe a fallback that is no longer needed, so the outage does not wait for it.
    const needless = desk.told.incidents.get('outage')?.subjects.includes(name) ? fallbacks : [];
    return desk.mend(
      (subject, cause) => subject === name || (cause === 'outage' && needless.includes(subject)),
    );
  }
  // Models that are down together are one incident: it is most often the network.
  if (LOCKOUTS.includes(kind)) desk.raise(name, name, { text: say.modelShut(model, detail) });
  else desk.raise('outage', name, { text: say.modelDown(model, detail) });
}

function watchBudget(desk: Desk): void {
  const {
    budget: { dailyUsd, day, spentUsd },
    say,
  } = desk.facts;
  desk.mend((subject) => subject.startsWith('day:') && subject !== `day:${day}`);
  if (spentUsd === 0 || spentUsd < WARNING_SHARE * dailyUsd || desk.told.warnedDay === day) return;
  desk.told.warnedDay = day;
  desk.send({ kind: 'warning', text: say.budgetLow(usd(spentUsd), usd(dailyUsd)) });
}

function forgetRemoved(desk: Desk): void {
  const { told, facts } = desk;
  for (const byAgent of [told.badRuns, told.paces])
    for (const agent of byAgent.keys()) if (!facts.agent(agent)) byAgent.delete(agent);
  desk.forget((subject) => {
    const [kind, name = ''] = subject.split(/:(.*)/);
    return kind === 'agent' ? !facts.agent(name) : kind === 'model' && !facts.models.includes(name);
  });
}
