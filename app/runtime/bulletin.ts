/** An alert that reaches the owner without Redis. It lives in memory alone. */
import { randomUUID } from 'node:crypto';
import type { Deliver } from '../../queues/outbox.ts';
import { SECOND } from '../../src/config/duration.ts';
import type { TelegramSettings } from '../../src/config/telegram.ts';
import { FORMAT } from '../../src/store/format.ts';
import { iso } from '../../src/system/clock.ts';
import type { Setup } from '../operations/fleet.ts';
import { botApi } from '../telegram/api.ts';
import { NO_TURN, type Pace } from '../telegram/pace.ts';
import { toLog, toWebhook } from './destinations.ts';

const PATIENCE_MS = 30 * SECOND;

export interface Bulletin {
  /** Tries each destination that has not taken it yet. */
  send(): Promise<unknown>;
}

const toOwnersChat =
  (settings: TelegramSettings, pace: Pace): Deliver =>
  async ({ text }, signal) => {
    if (!(await pace.turn(settings.owner, signal))) return { why: NO_TURN };
    const sent = await botApi(settings)((api, within) => api.sendMessage(settings.owner, text, {}, within), {
      signal,
    });
    pace.rest(settings.owner, sent.ok ? undefined : sent.retryAfterMs);
    return sent.ok ? undefined : sent;
  };

/** `pace` is the outbox's, as the two write to one chat. */
export function bulletin(setup: Setup, pace: Pace, text: string): Bulletin {
  const { notify, telegram } = setup.settings;
  const message = { v: FORMAT, id: randomUUID(), at: iso(setup.clock()), kind: 'alert' as const, text };
  const owed = new Set([
    toLog(setup),
    ...(notify.webhook && !notify.public ? [toWebhook(notify.webhook, setup)] : []),
    ...(telegram ? [toOwnersChat(telegram, pace)] : []),
  ]);
  const sendTo = async (deliver: Deliver): Promise<void> => {
    const failure = await deliver(message, AbortSignal.timeout(PATIENCE_MS));
    if (!failure || failure.final) owed.delete(deliver);
  };
  return { send: () => Promise.all([...owed].map(sendTo)) };
}
