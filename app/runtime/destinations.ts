/** Where messages for the owner go. Adding a destination is adding a function and a line to `destinationsOf`. */
import type { Deliver } from '../../queues/outbox.ts';
import { SECOND } from '../../src/config/duration.ts';
import { retryAfter } from '../../src/models/classify.ts';
import { httpFetch } from '../../src/models/http-fetch.ts';
import { messageOf } from '../../src/system/errors.ts';
import type { Setup } from './setup.ts';

const TIMEOUT_MS = 15 * SECOND;

/** These refuse one message. After any other status the address is at fault, and may be mended. */
const FINAL_STATUSES = [400, 413, 422];

export const destinationsOf = (
  setup: Pick<Setup, 'settings' | 'log' | 'redact' | 'clock'>,
): Record<string, Deliver> => {
  const { webhook } = setup.settings.notify;
  return { log: toLog(setup), ...(webhook && { webhook: toWebhook(webhook, setup) }) };
};

export const toLog =
  ({ log }: Pick<Setup, 'log'>): Deliver =>
  async ({ text, id, kind, agent, runId, outcome }) => {
    log[kind === 'report' ? 'info' : 'warn']({ kind, agent, runId, outcome, messageId: id }, text);
    return undefined;
  };

const toWebhook =
  (url: string, { settings, redact, clock }: Pick<Setup, 'settings' | 'redact' | 'clock'>): Deliver =>
  async (message, signal) => {
    const headers = new Headers({ 'content-type': 'application/json', 'idempotency-key': message.id });
    for (const [name, value] of Object.entries(settings.notify.headers)) headers.set(name, value);
    const answer = await call(url, { method: 'POST', headers, body: JSON.stringify(message) }, signal);
    if (typeof answer === 'string') return { why: redact(answer) };
    if (answer.ok) return undefined;
    return {
      why: `it answered ${answer.status}`,
      final: FINAL_STATUSES.includes(answer.status),
      retryAfterMs: retryAfter(answer.headers, clock()),
    };
  };

/** One request to an address of the owner's. A string says why there was no answer. Redirects are not followed. */
export async function call(url: string, init: RequestInit, signal: AbortSignal): Promise<Response | string> {
  const attempt = new AbortController();
  const abort = (): void => attempt.abort();
  const deadline = setTimeout(abort, TIMEOUT_MS);
  signal.addEventListener('abort', abort);
  try {
    signal.throwIfAborted();
    return await httpFetch(url, { ...init, signal: attempt.signal });
  } catch (error) {
    return attempt.signal.aborted ? 'it did not answer in time' : messageOf(error);
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener('abort', abort);
  }
}
