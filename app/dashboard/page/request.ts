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

export async function request<Value>(method: string, path: string, body?: object): Promise<Reply<Value>> {
  try {
    const response = await fetch(`/api/${path}`, {
      method,
      // The cookie only reads. The login has left this key, which lets a page change things.
      headers:
        method === 'GET'
          ? {}
          : { 'Content-Type': 'application/json', 'X-Arnes-Key': localStorage.getItem('arnes-key') ?? '' },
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
  return isRecord(json) && typeof json.error === 'string'
    ? { ok: false, kind: 'refused', message: json.error }
    : { ok: false, kind: 'unreachable', message: say.noAnswer };
}
