import { SECOND } from '../../../src/config/duration.ts';
import { isRecord, parseJson } from '../../../src/system/text.ts';
import { say } from './words/say.ts';

/** Longer than the slowest action, the cancelling of a run whose worker is frozen. */
const PATIENCE_MS = 15 * SECOND;

/** A `Date` header has whole seconds and takes time to arrive, so a smaller difference says nothing. */
const LEAST_SKEW_MS = 5 * SECOND;

export interface Failure {
  ok: false;
  kind: 'unreachable' | 'lapsed' | 'refused';
  message: string;
}

export type Reply<Value> = { ok: true; value: Value } | Failure;

let skewMs = 0;

/** By the hub's clock, which sets the deadlines. */
export const now = (): number => Date.now() + skewMs;

/** The cookie only reads. The login leaves this key, which lets a page change things. Each port has its own. */
const KEY = 'arnes-key';

export const canAct = (): boolean => localStorage.getItem(KEY) !== null;

export const request = <Value>(method: string, path: string, body?: object): Promise<Reply<Value>> =>
  send(method, `/api/${path}`, body);

/** Only the hub can take the cookie away, so the owner stays logged in, and is told, if it does not answer. */
export async function logOut(): Promise<Reply<unknown>> {
  const reply = await send('POST', '/logout');
  if (!reply.ok && reply.kind !== 'lapsed') return reply;
  localStorage.removeItem(KEY);
  return { ok: true, value: undefined };
}

async function send<Value>(method: string, path: string, body?: object): Promise<Reply<Value>> {
  try {
    const response = await fetch(path, {
      method,
      headers:
        method === 'GET'
          ? {}
          : { 'Content-Type': 'application/json', 'X-Arnes-Key': localStorage.getItem(KEY) ?? '' },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const differenceMs = Date.parse(response.headers.get('Date') ?? '') - Date.now();
    skewMs = Math.abs(differenceMs) > LEAST_SKEW_MS ? differenceMs : 0;
    return replyOf(response, parseJson(await response.text()));
  } catch {
    return { ok: false, kind: 'unreachable', message: say.noAnswer };
  }
}

function replyOf<Value>({ ok, status }: Response, json: unknown): Reply<Value> {
  if (ok && json !== undefined) return { ok, value: json as Value };
  if (status === 401) return { ok: false, kind: 'lapsed', message: say.lapsed };
  // What is not the hub's JSON comes from a proxy in front of it.
  if (!isRecord(json) || typeof json.error !== 'string')
    return { ok: false, kind: 'unreachable', message: say.noAnswer };
  if (status !== 403 || !json.error.includes('X-Arnes-Key'))
    return { ok: false, kind: 'refused', message: status === 503 ? say.storeAway : json.error };
  localStorage.removeItem(KEY);
  return { ok: false, kind: 'lapsed', message: say.lapsed };
}
