/** What the bot remembers of its chats. All of it is bounded. */
import { z } from 'zod';
import { type Chat, messageSchema } from '../../src/journal/message.ts';
import { type Redis, script } from '../../src/store/connection.ts';
import { FORMAT, parseStored } from '../../src/store/format.ts';
import { keys } from '../../src/store/keys.ts';

/** A reply to an older message has only the text that Telegram quotes. */
const REMEMBERED = 5000;

const sentSchema = messageSchema.pick({ kind: true, agent: true, runId: true }).extend({
  /** Of a reminder, whose words are in no run's output. */
  text: z.string().optional(),
});

/** What one of the bot's messages was about. */
export type Sent = z.infer<typeof sentSchema>;

/** An agent said it. Any other message is the harness's, though it may be about one. */
export const isAgentsOwn = (kind: string): boolean => ['report', 'answer', 'reminder'].includes(kind);

/** A chat, or one topic of it. Each agent has a thread of this name. */
export const conversationOf = ({ to, topic }: Chat): string => (topic === undefined ? to : `${to}/${topic}`);

const latestField = (chat: Chat, agent: string): string => `latest:${conversationOf(chat)} ${agent}`;

const recordScript = script(
  ['telegram', 'telegramSent', 'telegramSentOrder'],
  ['destination', 'progress', 'latest', 'message', 'sent'],
  `
  redis.call('HSET', key.telegram, 'progress:' .. arg.destination, arg.progress)
  if arg.latest ~= '' then redis.call('HSET', key.telegram, arg.latest, arg.sent) end
  if redis.call('HSET', key.telegramSent, arg.message, arg.sent) == 1
    and redis.call('RPUSH', key.telegramSentOrder, arg.message) > ${REMEMBERED} then
    redis.call('HDEL', key.telegramSent, redis.call('LPOP', key.telegramSentOrder))
  end`,
);

function parseSent(stored: string | null): Sent | undefined {
  if (stored === null) return undefined;
  return parseStored(sentSchema, stored, keys.telegramSent);
}

export class Ledger {
  readonly #redis: Redis;

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  /** How many pieces of this message of the outbox have arrived. */
  async progress(destination: string, id: string): Promise<number> {
    const [of, pieces] = (await this.#redis.hget(keys.telegram, `progress:${destination}`))?.split(' ') ?? [];
    return of === id ? Number(pieces) : 0;
  }

  /** `at` is where a piece of the message `id` has arrived, and `pieces` counts it. */
  async record(
    sent: Sent,
    at: Chat & { chatId: number },
    { id, pieces }: { id: string; pieces: number },
  ): Promise<void> {
    // An alert that comes between a report and the owner's words does not change what they are talking about.
    const isTalk = isAgentsOwn(sent.kind);
    await recordScript(this.#redis, keys, {
      destination: at.to,
      progress: `${id} ${pieces}`,
      latest: isTalk && sent.agent ? latestField(at, sent.agent) : '',
      message: `${at.chatId} ${at.messageId}`,
      sent: JSON.stringify({ v: FORMAT, ...sent }),
    });
  }

  async sent(chatId: number, messageId: number): Promise<Sent | undefined> {
    return parseSent(await this.#redis.hget(keys.telegramSent, `${chatId} ${messageId}`));
  }

  /** What this agent last said in this chat. */
  async latest(chat: Chat, agent: string): Promise<Sent | undefined> {
    return parseSent(await this.#redis.hget(keys.telegram, latestField(chat, agent)));
  }

  async forgetLatest(chat: Chat, agent: string): Promise<void> {
    await this.#redis.hdel(keys.telegram, latestField(chat, agent));
  }

  async chosenAgent(chat: Chat): Promise<string | undefined> {
    return (await this.#redis.hget(keys.telegram, `agent:${conversationOf(chat)}`)) ?? undefined;
  }

  async chooseAgent(chat: Chat, agent: string): Promise<void> {
    await this.#redis.hset(keys.telegram, `agent:${conversationOf(chat)}`, agent);
  }
}
