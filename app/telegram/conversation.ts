/** The owner's words become an interactive run, in the thread of their chat. */
import { formatDuration } from '../../src/config/duration.ts';
import type { Roster } from '../../src/config/roster.ts';
import { botIdOf } from '../../src/config/telegram.ts';
import { type Heritage, joined } from '../../src/journal/heritage.ts';
import type { Chat } from '../../src/journal/message.ts';
import { submit } from '../operations/submit.ts';
import { talkingAgents, usualAgent } from '../operations/threads.ts';
import type { Bot, Listener } from './bot.ts';
import { download } from './download.ts';
import { lateness } from './lateness.ts';
import { conversationOf, isAgentsOwn, type Sent } from './ledger.ts';
import { openQuestion, type Subject, subjectOf, unknownAuthors } from './subject.ts';
import type { HeardOf } from './updates.ts';

/** It marks a task that the harness has worded, which therefore names no host and states no fact. */
const NOT_THE_OWNERS: Heritage = { untrusted: [], private: [], quotes: [], links: [] };

/** The one that the owner chose here, while it exists; else the usual one. Undefined if there is none. */
export async function agentIn(chat: Chat, { fleet, settings, ledger }: Bot): Promise<string | undefined> {
  const { roster } = fleet.setup;
  const chosen = await ledger.chosenAgent(chat);
  return chosen && talkingAgents(roster).includes(chosen) ? chosen : (settings.agent ?? usualAgent(roster));
}

type Said = HeardOf<'message'>;

/** The messages are one act of the owner's. Gives a notice, if no run was started. */
export async function converse(said: [Said, ...Said[]], listener: Listener): Promise<string | undefined> {
  const [{ chatId, chat, repliesTo }] = said;
  const { fleet, settings, ledger, say } = listener;
  if (said.every(({ words, passedOn, file }) => !words && !passedOn && !file)) return say.onlyText;

  const replied = repliesTo && (await ledger.sent(chatId, repliesTo.messageId));
  const agent = authorOf(replied, fleet.setup.roster) ?? (await agentIn(chat, listener));
  if (agent === undefined) return say.chooseAgent(talkingAgents(fleet.setup.roster));

  // People answer an agent's last message without marking their reply. Its last answer is in the thread already.
  const latest = await ledger.latest(chat, agent);
  const about = repliesTo ? replied : latest;
  const isLatest = about?.kind === latest?.kind && about?.runId === latest?.runId;
  const subject =
    isLatest && about?.kind === 'answer' ? undefined : await subjectOf(fleet.history, about, repliesTo?.text);
  const subjects = [
    subject,
    await openQuestion(fleet, agent, chat),
    ...(await enclosures(said, agent, listener)),
  ];

  const words = said.flatMap((one) => one.words || []).join('\n');
  const lateMs = lateness(said[0], fleet.setup.clock());
  await begin(listener, {
    agent,
    chat,
    id: `${botIdOf(settings)} ${chatId} ${said[0].messageId} ${said.length}`,
    task: [words || say.lookAtThis, lateMs && say.writtenAgo(formatDuration(lateMs))]
      .filter(Boolean)
      .join('\n\n'),
    isOwn: words !== '',
    ...together(subjects.filter((one) => one !== undefined)),
  });
  if (subject && isLatest) await ledger.forgetLatest(chat, agent);
  return undefined;
}

/** An alert about an agent is not that agent's to explain, and a command cannot explain its report. */
function authorOf(sent: Sent | undefined, roster: Roster): string | undefined {
  if (!sent?.agent || !(isAgentsOwn(sent.kind) || sent.kind === 'approval')) return undefined;
  const agent = roster.find(sent.agent);
  return typeof agent !== 'string' && agent.job.command ? undefined : sent.agent;
}

async function enclosures(said: Said[], agent: string, listener: Listener): Promise<Subject[]> {
  const all: Subject[] = [];
  const note = (data: string): number => all.push({ data, dataHeritage: NOT_THE_OWNERS });
  for (const { passedOn, file, isUnreadable, messageId } of said) {
    if (passedOn) all.push(unknownAuthors(passedOn, 'a message that the owner passed on'));
    if (file)
      note(
        `The owner has sent a file. It is in your workspace, as ${await download(file, { agent, messageId }, listener)}`,
      );
    if (isUnreadable)
      note('The owner has also sent something that you cannot be given, such as a voice note or a video.');
  }
  return all;
}

const together = (subjects: Subject[]): Partial<Subject> =>
  subjects.length === 0
    ? {}
    : {
        data: subjects.map(({ data }) => data).join('\n\n'),
        dataHeritage: joined(subjects.map(({ dataHeritage }) => dataHeritage)),
      };

interface Turn extends Partial<Subject> {
  agent: string;
  chat: Chat;
  /** An update that is heard twice starts one run. */
  id: string;
  task: string;
  /** The task is in the owner's own words. */
  isOwn: boolean;
}

export async function begin(listener: Listener, turn: Turn): Promise<void> {
  const { fleet, showTyping } = listener;
  const { agent, chat, id, task, isOwn, data, dataHeritage } = turn;
  const origin = {
    thread: conversationOf(chat),
    chat: agent === (await agentIn(chat, listener)) ? chat : { ...chat, signed: true },
    heritage: isOwn ? undefined : NOT_THE_OWNERS,
    dataHeritage,
  };
  showTyping(
    await submit(fleet.admissions, { agent, task, data, id: `telegram ${id}` }, 'interactive', origin),
  );
}
