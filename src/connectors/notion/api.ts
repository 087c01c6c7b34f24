/** Notion's own client, over a connection that honours the abort signal and knows when a write is in doubt. */
import { Client } from '@notionhq/client';
import { formatDuration, MINUTE, SECOND } from '../../config/duration.ts';
import type { NotionSettings } from '../../config/notion.ts';
import { propertyOf } from '../../system/errors.ts';
import { isRecord, oneLine, parseJson } from '../../system/text.ts';
import { pause } from '../../system/timing.ts';
import { CutOff, toolError } from '../../tools/tool.ts';
import { type Exchange, exchange, type Reply, retryAfterMs, serverFault } from '../http/exchange.ts';

const service = 'Notion';
const VERSION = '2026-03-11';
const MAX_BODY_BYTES = 500_000;
const MAX_WAIT_MS = MINUTE;
const MAX_TRIES = 3;

/** What all calls of one process share. */
export interface Account {
  settings: NotionSettings;
  /** Notion has asked for no request before this time, of `performance.now()`. */
  quietUntil: number;
}

/** One call's way to Notion. */
export interface Api {
  client: Client;
  settings: NotionSettings;
}

/** Notion turned a request away unread. */
class Busy extends Error {
  readonly kind = 'transient';
}

/** The token lacks one of its integration's capabilities. */
export class Restricted extends Error {
  readonly kind = 'failed';
}

/**
 * When Notion asks for a wait, all of `work` begins again after it, so that a write never rests on what was read before
 * the wait. So `work` makes one write at most, as its last request.
 */
export async function withApi<Value>(
  account: Account,
  signal: AbortSignal,
  work: (api: Api) => Promise<Value>,
): Promise<Value> {
  const { settings } = account;
  const client = new Client({
    auth: settings.token,
    baseUrl: settings.baseUrl,
    notionVersion: VERSION,
    retry: false,
    // Its default writes to the console.
    logger: () => {},
    async fetch(url, { method, headers, body } = {}) {
      const isWrite = method !== 'GET' && !/\/(search|query)$/.test(new URL(url).pathname);
      const json = typeof body === 'string' ? body : undefined;
      const reply = await send({ service, url, method, headers, body: json, isWrite }, account, signal);
      return { ok: true, status: reply.status, headers: reply.headers, text: async () => reply.text };
    },
  });
  for (let tries = 1; ; tries++) {
    const waitMs = account.quietUntil - performance.now();
    if (waitMs > MAX_WAIT_MS) throw busy(waitMs);
    // A timer may fire a little early.
    if (waitMs > 0) await pause(waitMs + 10, signal);
    try {
      return await work({ client, settings });
    } catch (error) {
      if (!(error instanceof Busy) || tries === MAX_TRIES || signal.aborted) throw error;
    }
  }
}

const busy = (waitMs: number): Busy =>
  new Busy(
    `Notion has had too many requests, and nothing was changed. It asks for a wait of ${formatDuration(Math.ceil(waitMs / SECOND) * SECOND)}.`,
  );

async function send(asked: Exchange, account: Account, signal: AbortSignal): Promise<Reply> {
  if (Buffer.byteLength(asked.body ?? '') > MAX_BODY_BYTES)
    throw toolError('invalid', 'Notion takes 500 KB in one request. Write this in several calls.');
  if (account.quietUntil > performance.now()) throw busy(account.quietUntil - performance.now());
  const reply = await exchange(asked, signal);
  const { status, text } = reply;
  if (status === 429 || status === 529) {
    const waitMs = retryAfterMs(reply) ?? SECOND;
    account.quietUntil = Math.max(account.quietUntil, performance.now() + waitMs);
    throw busy(waitMs);
  }
  if (status >= 500) throw serverFault(asked, status);
  const body = parseJson(text);
  if (status >= 300) throw refusal(status, body);
  if (isRecord(body) && typeof body.object === 'string') return reply;
  const strange = "The reply is not one of Notion's. Check `notion.baseUrl` in arnes.yaml.";
  throw asked.isWrite ? new CutOff(strange) : toolError('failed', strange);
}

export const NOT_SHARED =
  'The integration sees only the pages that it was given: in Notion, open the page, then ••• > Connections, and add it.';

function refusal(status: number, body: unknown): Error {
  const message = propertyOf(body, 'message');
  const said = typeof message === 'string' ? `: ${oneLine(message, 600)}` : '.';
  switch (propertyOf(body, 'object') === 'error' && status) {
    case 400:
    case 413:
      return toolError('invalid', `Notion did not accept this${said}`);
    case 401:
      return toolError(
        'failed',
        "Notion refused the token. Copy the integration's secret from https://www.notion.so/profile/integrations to where `notion.token` in arnes.yaml takes it from, and restart Arnés.",
      );
    case 403:
      return new Restricted(
        `The integration may not do this${said} Its capabilities are set at https://www.notion.so/profile/integrations.`,
      );
    case 404:
      return toolError('not_found', `Notion did not find it. ${NOT_SHARED}`);
    case 409:
      return toolError('transient', 'Someone else was changing the page, so nothing was written. Try again.');
    default:
      return toolError(
        'failed',
        `HTTP ${status} came back, which Notion's API does not send. Something on the way may have blocked the request, or \`notion.baseUrl\` is wrong.`,
      );
  }
}
