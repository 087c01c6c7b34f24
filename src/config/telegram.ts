/** The settings of the Telegram bot. */
import { z } from 'zod';
import { fields, httpUrl, isUnset, text, textLike } from './fields.ts';

/** A bot's owner has this destination. Each of `chats` has its name after a colon. */
export const TELEGRAM = 'telegram';

const id = (hint: string, isValid: (id: number) => boolean) =>
  z.preprocess(
    (value) =>
      isUnset(value) ? 1 : typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value,
    z
      .custom<number>((value) => Number.isSafeInteger(value) && isValid(Number(value)), hint)
      .meta({ anyOf: [{ type: 'integer' }] }),
  );

const chat = fields({
  id: id("expected the chat's number, such as -1001234567890", (value) => value !== 0),
  topic: id("expected the topic's number", (value) => value > 0).optional(),
  /** Whoever reads it may see all that the owner may. */
  private: z.boolean().default(false),
});

const TIME = String.raw`([01]?\d|2[0-3]):[0-5]\d`;

const quiet = z
  .string()
  .regex(new RegExp(`^${TIME} ?[-–] ?${TIME}$`), 'expected two times of day, such as "23:00-07:00"')
  .transform((span) => {
    const [from = '', to = ''] = span.split(/ ?[-–] ?/).map((time) => time.padStart(5, '0'));
    return { from, to };
  });

export const telegramSettings = fields({
  token: textLike(/^[\w:.-]+$/, 'expected the token that @BotFather gave, as in "${TELEGRAM_TOKEN}"'),
  owner: id(
    "expected your own user's number, not your @name; the bot logs it when you write to it",
    (value) => value > 0,
  ),
  apiRoot: httpUrl.transform((url) => url.replace(/\/+$/, '')).default('https://api.telegram.org'),
  /** Who answers, until the owner chooses another. */
  agent: text.optional(),
  quiet: quiet.optional(),
  chats: z
    .record(
      z
        .string()
        .normalize()
        .regex(/^[\p{L}\p{N}_-]{1,40}$/u, "a chat's name has up to 40 letters, digits, - and _"),
      chat,
    )
    .default({}),
});

export type TelegramSettings = z.output<typeof telegramSettings>;

export interface TelegramChat extends z.output<typeof chat> {
  destination: string;
}

const ownChatOf = ({ owner }: TelegramSettings): TelegramChat => ({
  destination: TELEGRAM,
  id: owner,
  private: true,
});

/** The owner's own comes first. */
export const chatsOf = (settings: TelegramSettings | undefined): TelegramChat[] =>
  settings
    ? [
        ownChatOf(settings),
        ...Object.entries(settings.chats).map(([name, one]) => ({
          ...one,
          destination: `${TELEGRAM}:${name}`,
          private: one.private || one.id === settings.owner,
        })),
      ]
    : [];

/** It is no secret. Each bot numbers its messages and updates by itself. */
export const botIdOf = ({ token }: TelegramSettings): string => /^(\d+):/.exec(token)?.[1] ?? '';
