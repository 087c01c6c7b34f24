/** The owner's conversations. A thread belongs to one agent, and only the owner's own runs join it. */
import type { Roster } from '../../src/config/roster.ts';
import { forgetThread, type ThreadName } from '../../src/journal/threads.ts';
import { UsageError } from '../../src/system/errors.ts';
import { requireModelAgent } from './agents.ts';
import type { Fleet } from './fleet.ts';

const MAX_NAME_CHARS = 200;

export function threadName(typed: string): string {
  const name = typed.trim().normalize();
  if (name === '' || name.length > MAX_NAME_CHARS || /\p{Cc}/u.test(name))
    throw new UsageError(`A thread's name has 1 to ${MAX_NAME_CHARS} characters, on one line.`);
  return name;
}

/** The thread's next run starts with nothing. Its earlier runs stay in the archive. */
export const startAfresh = ({ redis }: Fleet, name: ThreadName): Promise<void> => forgetThread(redis, name);

/** All but those that are only a command. One whose file is broken is among them, and says so when it is spoken to. */
export const talkingAgents = (roster: Roster): string[] =>
  roster.all().flatMap(({ name, agent }) => (agent?.job.command ? [] : name));

/** `assistant`, or else the only one that talks. */
export function usualAgent(roster: Roster): string | undefined {
  const names = talkingAgents(roster);
  return names.length === 1 ? names[0] : names.find((one) => one === 'assistant');
}

export function agentToChatWith(roster: Roster, typed: string | undefined): string {
  const name = typed ?? usualAgent(roster);
  if (name !== undefined) return requireModelAgent(roster, name).name;
  const names = talkingAgents(roster);
  throw new UsageError(
    names.length === 0
      ? 'There are no agents to talk with; add one as agents/NAME.md.'
      : `Name the agent to chat with: ${names.join(', ')}.`,
  );
}
