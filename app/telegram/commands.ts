/** The commands. None needs a model, so they work when all models are down. Each gives its notice. */
import { pendingApprovals } from '../../src/journal/decisions.ts';
import { sendNews } from '../../src/journal/news.ts';
import { requireModelAgent } from '../operations/agents.ts';
import { pauseAgent, resumeAgent } from '../operations/brakes.ts';
import { halt, unhalt } from '../operations/halt.ts';
import { fleetStatus } from '../operations/status.ts';
import { startAfresh, talkingAgents } from '../operations/threads.ts';
import { hasHalt } from './backlog.ts';
import type { Listener } from './bot.ts';
import { agentIn } from './conversation.ts';
import { lateness } from './lateness.ts';
import { conversationOf } from './ledger.ts';
import { statusText } from './status-text.ts';
import type { HeardOf } from './updates.ts';
import type { Words } from './words.ts';

type Command = (heard: HeardOf<'command'>, listener: Listener) => Promise<string | undefined>;

const MOST_RESENT = 10;

const COMMANDS: Record<keyof Words['commands'], Command> = {
  async status(_, { fleet: { redis, setup }, say }) {
    return statusText(
      await fleetStatus({ redis, address: '' }, setup, setup.clock()),
      setup.settings.timezone,
      say,
    );
  },

  async new({ chat }, { fleet, ledger, say }) {
    const thread = conversationOf(chat);
    await Promise.all(
      fleet.setup.roster
        .all()
        .flatMap(({ name: agent }) => [
          startAfresh(fleet, { agent, thread }),
          ledger.forgetLatest(chat, agent),
        ]),
    );
    return say.afresh;
  },

  async agent({ chat, argument }, listener) {
    const {
      fleet: {
        setup: { roster },
      },
      ledger,
      say,
    } = listener;
    if (argument !== '') await ledger.chooseAgent(chat, requireModelAgent(roster, argument).name);
    const agent = await agentIn(chat, listener);
    const others = argument === '' && say.chooseAgent(talkingAgents(roster));
    return [agent && say.talkingTo(agent), others].filter(Boolean).join('\n');
  },

  async approvals({ chat }, { fleet: { redis, setup }, say }) {
    const pending = await pendingApprovals(redis, setup.clock());
    for (const approval of pending.slice(0, MOST_RESENT))
      await sendNews(redis, { type: 'asked', approval, chat });
    if (pending.length === 0) return say.noApprovals;
    return pending.length > MOST_RESENT ? say.moreApprovals(pending.length - MOST_RESENT) : undefined;
  },

  async pause({ argument }, { fleet, say }) {
    return argument === '' ? say.pauseWhom : say.paused(await pauseAgent(fleet, argument));
  },

  async halt(_, { fleet: { redis, setup }, say }) {
    await halt(redis, setup.clock());
    return say.halted;
  },

  async resume(heard, { fleet, say }) {
    if (heard.argument !== '') return say.resumed(await resumeAgent(fleet, heard.argument));
    // A halt takes effect as it arrives, so one that waits behind this is already in force, and is the newer word.
    if (lateness(heard, fleet.setup.clock()) || (await hasHalt(fleet.redis))) return say.resumeOutdated;
    await unhalt(fleet.redis, fleet.setup.home, fleet.setup.clock());
    return say.unhalted;
  },

  async help(_, { say }) {
    return [say.help, ...Object.entries(say.commands).map(([name, what]) => `/${name}: ${what}`)].join('\n');
  },
};

const isCommand = (name: string): name is keyof typeof COMMANDS => Object.hasOwn(COMMANDS, name);

export async function obey(heard: HeardOf<'command'>, listener: Listener): Promise<string | undefined> {
  const { name, bot } = heard;
  // In a group, a command may name the bot that it is for.
  const me = bot && (await listener.ask((api, within) => api.getMe(within), { signal: listener.signal }));
  if (me && me.ok && me.value.username.toLowerCase() !== bot.toLowerCase()) return undefined;
  return COMMANDS[isCommand(name) ? name : 'help'](heard, listener);
}
