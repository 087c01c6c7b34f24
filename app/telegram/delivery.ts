/** Telegram's chats as destinations of the outbox. A message that is tried again goes on after its last piece to arrive. */
import type { Deliver, Posted } from '../../queues/outbox.ts';
import { SECOND } from '../../src/config/duration.ts';
import { chatsOf, type TelegramChat, type TelegramSettings } from '../../src/config/telegram.ts';
import type { Redis } from '../../src/store/connection.ts';
import { localTime } from '../../src/system/clock.ts';
import type { Setup } from '../operations/fleet.ts';
import { botApi } from './api.ts';
import { buttonsOf } from './buttons.ts';
import { Ledger } from './ledger.ts';
import type { Pace } from './pace.ts';
import { piecesOf } from './pieces.ts';
import { restsOf } from './rests.ts';
import { isChatsFault, type Line, send } from './send.ts';
import { wordsFor } from './words.ts';

type Place = Pick<Setup, 'home' | 'env' | 'settings' | 'clock' | 'redact'>;

export function toTelegram(place: Place, redis: Redis, pace: Pace): Record<string, Deliver> {
  const { home, env, settings, clock } = place;
  if (!settings.telegram) return {};
  const rests = restsOf(redis, settings.telegram, clock);
  const line = { ask: botApi(settings.telegram), pace, rests, home, say: wordsFor(settings.language, env) };
  const ledger = new Ledger(redis);
  return Object.fromEntries(
    chatsOf(settings.telegram).map((chat) => [chat.destination, toChat(chat, line, ledger, place)]),
  );
}

const toChat =
  (chat: TelegramChat, line: Line, ledger: Ledger, { settings, clock, redact }: Place): Deliver =>
  async (message, signal) => {
    const { id, kind, agent, runId, text } = message;
    const { topic = chat.topic, messageId: replyTo } = message.chat ?? {};
    const at = { to: chat.destination, chatId: chat.id, topic };
    const time = localTime(clock(), settings.timezone).slice(11, 16);
    const pieces = piecesOf(message, chat);
    const buttons = chat.private ? buttonsOf(message, line.say) : undefined;

    for (const [index, piece] of [...pieces.entries()].slice(await ledger.progress(at.to, id))) {
      const envelope = {
        ...at,
        replyTo: index === 0 ? replyTo : undefined,
        isSilent: index > 0 || keepsQuiet(message, time, settings.telegram?.quiet),
        buttons: index === pieces.length - 1 ? buttons : undefined,
      };
      const sent = await send(piece, envelope, line, signal);
      if (!sent.ok) {
        const final = (sent.code === 400 || sent.code === 413) && !isChatsFault(sent.why);
        return { why: redact(sent.why), final, retryWithinMs: 15 * SECOND };
      }
      const about = { kind, agent, runId, text: kind === 'reminder' ? text : undefined };
      await ledger.record(about, { ...at, messageId: sent.value }, { id, pieces: index + 1 });
    }
    return undefined;
  };

/** In the quiet hours a message arrives with no sound, unless the owner has asked for it. */
function keepsQuiet({ kind, chat }: Posted, time: string, quiet: TelegramSettings['quiet']): boolean {
  if (!quiet || chat || kind === 'reminder') return false;
  const { from, to } = quiet;
  return from <= to ? from <= time && time < to : from <= time || time < to;
}
