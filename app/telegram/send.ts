/** Sends one piece to a chat, within its rate, and in a plainer form if Telegram refuses the first. */
import { existsSync } from 'node:fs';
import type { InlineKeyboardMarkup } from 'grammy/types';
import { MINUTE } from '../../src/config/duration.ts';
import type { Home } from '../../src/config/home.ts';
import { attachedPath } from '../../src/store/attached.ts';
import type { Answered, Ask } from './api.ts';
import { NO_TURN, type Pace } from './pace.ts';
import type { Piece } from './pieces.ts';
import type { Rests } from './rests.ts';
import { plain } from './styled.ts';
import type { Words } from './words.ts';

/** After so many requests to wait, the outbox is told that the chat is failing. */
const MOST_WAITS = 5;

export interface Line {
  ask: Ask;
  pace: Pace;
  rests: Rests;
  home: Home;
  say: Words;
}

export interface Envelope {
  chatId: number;
  topic?: number;
  replyTo?: number;
  isSilent: boolean;
  buttons?: InlineKeyboardMarkup;
}

/** A fault of the chat, which the owner can mend, and not of this message. */
export const isChatsFault = (why: string): boolean =>
  /chat not found|upgraded|not enough rights|TOPIC_CLOSED/i.test(why);

/** Gives the id of the message that it became. */
export async function send(
  piece: Piece,
  envelope: Envelope,
  line: Line,
  signal: AbortSignal,
): Promise<Answered<number>> {
  if ('id' in piece && !existsSync(attachedPath(line.home, piece)))
    return send(plain(line.say.fileGone(piece.name)), envelope, line, signal);

  const sent = await patiently(piece, envelope, line, signal);
  if (sent.ok || (sent.code !== 400 && sent.code !== 413) || isChatsFault(sent.why)) return sent;
  if (envelope.topic !== undefined && /thread not found|TOPIC_DELETED/i.test(sent.why))
    return send(piece, { ...envelope, topic: undefined }, line, signal);
  if ('id' in piece) return send(plain(line.say.fileRefused(piece.name, sent.why)), envelope, line, signal);
  return 'spans' in piece && piece.spans.length > 0 ? send(plain(piece.text), envelope, line, signal) : sent;
}

async function patiently(
  piece: Piece,
  envelope: Envelope,
  line: Line,
  signal: AbortSignal,
): Promise<Answered<number>> {
  const [{ chatId }, { pace, rests }] = [envelope, line];
  pace.rest(chatId, await rests.leftMs(chatId));
  for (let waits = 0; ; waits++) {
    if (!(await pace.turn(chatId, signal))) return { ok: false, why: NO_TURN };
    // Before the request too, as the process may not live to hear the answer.
    await rests.keep(chatId, pace.rest(chatId));
    const sent = await request(piece, envelope, line, signal);
    // Not waited for: a crash before the ledger has the piece repeats it. A fault of Redis shows in the next write.
    rests.keep(chatId, pace.rest(chatId, sent.ok ? undefined : sent.retryAfterMs)).catch(() => {});
    if (sent.ok || sent.code !== 429 || waits === MOST_WAITS) return sent;
  }
}

async function request(
  piece: Piece,
  { chatId, topic, replyTo, isSilent, buttons }: Envelope,
  { ask, home }: Line,
  signal: AbortSignal,
): Promise<Answered<number>> {
  const options = {
    message_thread_id: topic,
    disable_notification: isSilent,
    reply_markup: buttons,
    reply_parameters:
      replyTo === undefined ? undefined : { message_id: replyTo, allow_sending_without_reply: true },
  };
  if ('spans' in piece) {
    // A preview would make Telegram fetch whatever address a model has written.
    const more = {
      link_preview_options: { is_disabled: true },
      entities: piece.spans.length > 0 ? piece.spans : undefined,
    };
    return ask(
      async (api, within) =>
        (await api.sendMessage(chatId, piece.text, { ...options, ...more }, within)).message_id,
      { signal },
    );
  }
  const { InputFile } = await import('grammy');
  // The name stands in a header, unquoted.
  const name = piece.name.replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '_');
  const file = new InputFile('id' in piece ? attachedPath(home, piece) : Buffer.from(piece.content), name);
  return ask(async (api, within) => (await api.sendDocument(chatId, file, options, within)).message_id, {
    signal,
    timeoutMs: 5 * MINUTE,
  });
}
