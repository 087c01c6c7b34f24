/** The wait that each chat was last given. Telegram holds the bot to it, whichever process sends next. */
import { botIdOf, type TelegramSettings } from '../../src/config/telegram.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { type Clock, remainingMs } from '../../src/system/clock.ts';

export interface Rests {
  keep(chatId: number, ms: number): Promise<void>;
  leftMs(chatId: number): Promise<number>;
}

export function restsOf(redis: Redis, settings: TelegramSettings, clock: Clock): Rests {
  // A new bot does not serve the wait of the one before.
  const bot = botIdOf(settings);
  const field = (chatId: number): string => `rest:${bot} ${chatId}`;
  return {
    async keep(chatId, ms) {
      await redis.hset(keys.telegram, field(chatId), `${clock()} ${ms}`);
    },
    async leftMs(chatId) {
      const [since = 0, ms = 0] = (await redis.hget(keys.telegram, field(chatId)))?.split(' ') ?? [];
      return remainingMs(Number(since), Number(ms), clock()) || 0;
    },
  };
}
