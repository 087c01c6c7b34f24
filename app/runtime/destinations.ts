/** Where messages for the owner go. Adding a destination is adding a function and a line to each list. */
import type { Deliver } from '../../queues/outbox.ts';
import type { Environment, Home } from '../../src/config/home.ts';
import type { Settings } from '../../src/config/settings.ts';
import { chatsOf, TELEGRAM } from '../../src/config/telegram.ts';
import { retryAfter } from '../../src/models/classify.ts';
import type { Redact } from '../../src/security/redact.ts';
import type { Redis } from '../../src/store/connection.ts';
import type { Clock } from '../../src/system/clock.ts';
import type { Logger } from '../../src/telemetry/log.ts';
import { likelyTraceId } from '../../src/telemetry/tracing.ts';
import { toTelegram } from '../telegram/delivery.ts';
import { Pace } from '../telegram/pace.ts';
import { callOut } from './call-out.ts';

interface Sender {
  home: Home;
  env: Environment;
  settings: Settings;
  redact: Redact;
  clock: Clock;
  log: Logger;
}

/** These refuse one message. After any other status the address is at fault, and may be mended. */
const FINAL_STATUSES = [400, 413, 422];

const GOOD_KINDS = ['report', 'reminder', 'answer', 'notice'];

/** Where a message goes that names no destination. */
export const usualDestinations = ({ notify, telegram }: Settings): string[] => [
  'log',
  ...(notify.webhook ? ['webhook'] : []),
  ...(telegram ? [TELEGRAM] : []),
];

export const destinationNames = (settings: Settings): string[] => [
  ...new Set([...usualDestinations(settings), ...chatsOf(settings.telegram).map((chat) => chat.destination)]),
];

export function destinationsOf(setup: Sender, redis: Redis, pace = new Pace()): Record<string, Deliver> {
  const { webhook } = setup.settings.notify;
  return {
    log: toLog(setup),
    ...(webhook && { webhook: toWebhook(webhook, setup) }),
    ...toTelegram(setup, redis, pace),
  };
}

/** The destinations that others than the owner read. They get only reports, and only those that pass the filter on public text. */
export const audiencesOf = ({ notify, telegram }: Settings): string[] => [
  ...(notify.webhook && notify.public ? ['webhook'] : []),
  ...chatsOf(telegram).flatMap((chat) => (chat.private ? [] : chat.destination)),
];

export const toLog =
  ({ log }: Pick<Sender, 'log'>): Deliver =>
  async ({ text, id, kind, agent, runId, outcome }) => {
    const fields = { kind, agent, runId, traceId: likelyTraceId(runId), outcome, messageId: id };
    log[GOOD_KINDS.includes(kind) ? 'info' : 'warn'](fields, text);
    return undefined;
  };

export const toWebhook =
  (url: string, { settings, redact, clock }: Sender): Deliver =>
  async ({ chat: _chat, files: _files, goAhead: _goAhead, ...message }, signal) => {
    const headers = new Headers({ 'content-type': 'application/json', 'idempotency-key': message.id });
    for (const [name, value] of Object.entries(settings.notify.headers)) headers.set(name, value);
    const answer = await callOut(url, { method: 'POST', headers, body: JSON.stringify(message) }, signal);
    if (typeof answer === 'string') return { why: redact(answer) };
    if (answer.ok) return undefined;
    return {
      why: `it answered ${answer.status}`,
      final: FINAL_STATUSES.includes(answer.status),
      retryAfterMs: retryAfter(answer.headers, clock()),
    };
  };
