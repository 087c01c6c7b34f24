/** The bot, and where each job's reports go. */
import { agentFile } from '../../../src/config/agent.ts';
import { TELEGRAM, telegramSettings } from '../../../src/config/telegram.ts';
import type { Profile, Target } from '../read/source.ts';
import { variableName } from '../read/variables.ts';
import { type Desk, type Note, note, SETTINGS } from './desk.ts';

/** What docs/telegram.md has the owner write until they know their number. */
const UNKNOWN_OWNER = 1;

const isChat = (id: string): boolean => /^-?[1-9]\d{0,14}$/.test(id);

/** The home's own bot, or else the source's. */
export interface Bot {
  owner: number;
  /** The profile whose bot it is, or whose bot it stands in for. */
  profile?: Profile;
  /** Adds it to the settings, unless it is there. */
  setUp(): void;
}

export function planBot(profiles: Profile[], desk: Desk): { bot?: Bot; notes: Note[] } {
  const { product, settings, ledger, draft, vault } = desk;
  const withBots = profiles.filter(({ telegram }) => telegram.token !== undefined);
  const [profile] = withBots;
  const { token, users = [], apiRoot } = profile?.telegram ?? {};
  const inUse = settings.telegram?.token ?? token;
  const notes = withBots
    .filter(({ telegram }) => telegram.token !== inUse)
    .map(({ name }) =>
      note(
        `${name ? `The profile ${name}` : product.title} has another Telegram bot than this home, so add this home's to its groups.`,
      ),
    );
  if (settings.telegram) return { bot: { owner: settings.telegram.owner, profile, setUp() {} }, notes };
  if (token === undefined) return { notes };
  if (!telegramSettings.safeParse({ token, owner: UNKNOWN_OWNER, apiRoot }).success)
    return {
      notes: [note('The Telegram bot is not carried over: its token or its address is not well formed.')],
    };

  const written = profiles
    .flatMap(({ jobs }) => jobs.flatMap(({ work }) => (typeof work === 'string' ? [] : work.targets)))
    .flatMap((target) => (target.kind === 'telegram' ? target.chat : []));
  const isPerson = (id: string): boolean => isChat(id) && Number(id) > 0;
  const people = [...new Set(users.filter(isPerson))];
  // The owner approves red calls, so one among several who were only written to is not picked.
  const addressees = [...new Set(written.filter(isPerson))];
  const owner = Number(people[0] ?? (addressees.length === 1 ? addressees[0] : UNKNOWN_OWNER));
  const setUp = (): void =>
    draft.set(['telegram'], {
      token: vault.refer(token, 'TELEGRAM_BOT_TOKEN', `bot ${profile?.folder}`),
      owner,
      apiRoot,
    });
  if (!ledger.isFirst(`bot ${desk.files.root}`)) return { bot: { owner, profile, setUp }, notes };
  setUp();
  const who =
    owner === UNKNOWN_OWNER
      ? `Your Telegram number was not found. Write to the bot, and put the number that the log gives under \`telegram.owner\` in ${SETTINGS}.`
      : `Telegram user ${owner} is the owner, and the bot heeds nobody else${people.length > 1 ? `, such as ${people.slice(1).join(', ')}` : ''}.`;
  const sharing = `Two programs cannot poll one Telegram bot: stop ${product.title} before \`arnes start\`.`;
  return { bot: { owner, profile, setUp }, notes: [...notes, note(who), note(sharing)] };
}

export interface Delivery {
  deliver: string[];
  /** The names of those of its chats that are not private. */
  audiences: string[];
  notes: Note[];
}

export function planDelivery(targets: Target[], agent: string, bot: Bot | undefined, desk: Desk): Delivery {
  const owner = bot ? TELEGRAM : 'log';
  const instead = `its reports go to ${bot ? 'your own chat on Telegram' : 'the log'}`;
  const [audiences, notes]: [string[], Note[]] = [[], []];
  const otherwise = (why: Note): string => {
    notes.push(why);
    return owner;
  };
  if (targets.length > 0) bot?.setUp();
  const deliver = targets.map((target) => {
    switch (target.kind) {
      case 'owner':
        return bot ? owner : otherwise(note(`no Telegram bot is set up, so ${instead}`));
      case 'other':
        return otherwise(note(`Arnés does not deliver to ${target.platform}, so ${instead}`));
      case 'webhook': {
        if (desk.settings.notify.webhook === target.url) return 'webhook';
        const webhook = desk.vault.refer(target.url, variableName(agent, 'WEBHOOK'), `webhook ${agent}`);
        const why = `a home has one webhook, which gets alerts too and has a body of its own, so ${instead}; for the one that it had`;
        return otherwise(
          note(why, [SETTINGS, { notify: { webhook } }], [agentFile(agent), { deliver: ['webhook'] }]),
        );
      }
      case 'telegram': {
        const { chat, topic } = target;
        if (!bot)
          return otherwise(note(`no Telegram bot is set up to reach the chat ${chat}, so ${instead}`));
        if (!isChat(chat) || !/^([1-9]\d{0,14})?$/.test(topic ?? ''))
          return otherwise(
            note(
              `Arnés knows a chat by its number, and not as "${[chat, topic ?? []].flat().join(':')}", so ${instead}`,
            ),
          );
        if (Number(chat) === bot.owner && topic === undefined) return TELEGRAM;
        const { name, isPrivate } = chatNamed(
          Number(chat),
          topic === undefined ? undefined : Number(topic),
          desk,
        );
        if (!isPrivate && Number(chat) !== bot.owner) audiences.push(name);
        return `${TELEGRAM}:${name}`;
      }
    }
  });
  return { deliver: [...new Set(deliver)], audiences, notes };
}

function chatNamed(
  id: number,
  topic: number | undefined,
  { settings, ledger, draft }: Desk,
): { name: string; isPrivate: boolean } {
  const chats = settings.telegram?.chats ?? {};
  const [known, chat] = Object.entries(chats).find(([, one]) => one.id === id && one.topic === topic) ?? [];
  if (known !== undefined) return { name: known, isPrivate: chat?.private ?? false };
  const wanted = ['chat', Math.abs(id), topic ?? []].flat().join('-');
  const name = ledger.name('chat', `${id} ${topic ?? ''}`.trim(), wanted, (one) => one in chats);
  if (!Object.hasOwn(chats, name)) draft.set(['telegram', 'chats', name], { id, topic });
  return { name, isPrivate: chats[name]?.private ?? false };
}
