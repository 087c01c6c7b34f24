/** Where messages for the owner go. Adding a destination is adding a function and a line to `destinationsOf`. */
import type { Deliver } from '../../queues/outbox.ts';
import type { Settings } from '../../src/config/settings.ts';
import { retryAfter } from '../../src/models/classify.ts';
import type { Redact } from '../../src/security/redact.ts';
import type { Clock } from '../../src/system/clock.ts';
import type { Logger } from '../../src/telemetry/log.ts';
import { callOut } from './call-out.ts';

interface Sender {
  settings: Settings;
  redact: Redact;
  clock: Clock;
  log: Logger;
}

/** These refuse one message. After any other status the address is at fault, and may be mended. */
const FINAL_STATUSES = [400, 413, 422];

export const destinationsOf = (setup: Sender): Record<string, Deliver> => {
  const { webhook } = setup.settings.notify;
  return { log: toLog(setup), ...(webhook && { webhook: toWebhook(webhook, setup) }) };
};

/** The destinations that others than the owner read. They get only reports, and only those that pass the filter on public text. */
export const audiencesOf = ({ notify }: Settings): string[] =>
  notify.webhook && notify.public ? ['webhook'] : [];

export const toLog =
  ({ log }: Pick<Sender, 'log'>): Deliver =>
  async ({ text, id, kind, agent, runId, outcome }) => {
    log[kind === 'report' ? 'info' : 'warn']({ kind, agent, runId, outcome, messageId: id }, text);
    return undefined;
  };

const toWebhook =
  (url: string, { settings, redact, clock }: Sender): Deliver =>
  async (message, signal) => {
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
