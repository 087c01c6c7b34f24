/** What the owner is talking about: the bot's message that they reply to, with the labels of the run that wrote it. */

import { pendingApprovals } from '../../src/journal/decisions.ts';
import { fold } from '../../src/journal/fold.ts';
import type { Heritage } from '../../src/journal/heritage.ts';
import type { History } from '../../src/journal/history.ts';
import type { Chat } from '../../src/journal/message.ts';
import { heritageOf } from '../../src/security/hand-on.ts';
import { shorten } from '../../src/system/text.ts';
import type { Fleet } from '../operations/fleet.ts';
import { conversationOf, isAgentsOwn, type Sent } from './ledger.ts';

/** A report is cut here, well within the limit on a task's data. */
const MAX_CHARS = 200_000;

export interface Subject {
  data: string;
  dataHeritage: Heritage;
}

/** `shown` is the part of it that Telegram quotes, which serves if nothing more is known. */
export async function subjectOf(
  history: History,
  sent: Sent | undefined,
  shown = '',
): Promise<Subject | undefined> {
  const { kind = 'message', agent, runId } = sent ?? {};
  const isRunsOwn = runId !== undefined && isAgentsOwn(kind);
  const journal = isRunsOwn ? await history.journal(runId) : [];
  const run = isRunsOwn && journal.length > 0 ? fold(runId, journal) : undefined;
  const text = shorten(sent?.text ?? run?.ended?.output ?? shown, MAX_CHARS);
  if (text === '') return undefined;

  const data = `The owner is answering this ${kind}${agent ? ` of ${agent}` : ''}:\n${text}`;
  return run ? { data, dataHeritage: heritageOf(text, run) } : unknownAuthors(data, `an earlier ${kind}`);
}

/** A text that no run is known to be behind has both labels. */
export const unknownAuthors = (text: string, source: string): Subject => ({
  data: text,
  dataHeritage: { untrusted: [source], private: [source], quotes: [{ source, text }], links: [] },
});

/** A turn joins its thread only when it ends. Without this, "no, the other one" would come out of nowhere. */
export async function openQuestion(
  { redis, history, setup }: Fleet,
  agent: string,
  chat: Chat,
): Promise<Subject | undefined> {
  const pending = await pendingApprovals(redis, setup.clock());
  const theirs = pending.filter((one) => one.agent === agent && one.route === 'interactive');
  for (const { runId, tool, args } of theirs.toSorted((a, b) => b.askedAt.localeCompare(a.askedAt))) {
    const run = fold(runId, await history.journal(runId));
    if (run.admitted.thread !== conversationOf(chat)) continue;
    const call = shorten(`${tool} ${JSON.stringify(args)}`, MAX_CHARS);
    const data = `Before this, the owner wrote: ${shorten(run.admitted.task, 4000)}
That led to a call which still waits for their approval: ${call}
Only its buttons can approve or deny it. If they now want something else, remind them to press Deny on it.`;
    return { data, dataHeritage: heritageOf(data, run) };
  }
  return undefined;
}
