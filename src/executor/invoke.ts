/** Runs the owner's code under a deadline, and says what became of it. */
import { formatDuration } from '../config/duration.ts';
import type { Fault } from '../journal/events.ts';
import { codeOf, messageOf, neverConnected, propertyOf } from '../system/errors.ts';
import { within } from '../system/timing.ts';

/** How long aborted code gets to end by itself, so that a command is gone, and its output kept, before the run goes on. */
const SETTLE_MS = 2500;

/** The waits before each further attempt at a retryable call that met a transient fault. */
export const RETRY_WAITS_MS = [250, 1000];

export type Invoked<Value = unknown> =
  | { ending: 'returned'; value: Value }
  | { ending: 'threw'; error: unknown }
  /** `late` is how the code ends after all, if it was started and ever does. */
  | { ending: 'timed_out' | 'aborted'; lastWords?: string; late?: Promise<Invoked<Value>> };

export async function invoke<Value>(
  code: (call: { readonly signal: AbortSignal }) => Value | Promise<Value>,
  timeoutMs: number,
  outer: AbortSignal,
): Promise<Invoked<Value>> {
  if (outer.aborted) return { ending: 'aborted' };
  // A signal is costly, and is made only if the code asks for it.
  const call = new AbortController();
  let settle: (first?: Invoked<Value>) => void;
  const stop = (reason: unknown): void => {
    settle();
    call.abort(reason);
  };
  const abort = (): void => stop(outer.reason);
  const timer = setTimeout(() => stop(new Error(`timed out after ${formatDuration(timeoutMs)}`)), timeoutMs);
  outer.addEventListener('abort', abort);

  const settled = new Promise<Invoked<Value> | undefined>((resolve) => {
    settle = resolve;
  });
  const running = outcomeOf(() => code(call));
  void running.then((invoked) => settle(invoked));
  const first = await settled;
  clearTimeout(timer);
  outer.removeEventListener('abort', abort);
  if (first) return first;

  const ending = outer.aborted ? 'aborted' : 'timed_out';
  const late = (await within(SETTLE_MS, running)) ? await running : undefined;
  const explained = late?.ending === 'threw' && isOwnAccount(late.error);
  return { ending, lastWords: explained ? messageOf(late.error) : undefined, late: running };
}

async function outcomeOf<Value>(code: () => Value | Promise<Value>): Promise<Invoked<Value>> {
  try {
    return { ending: 'returned', value: await code() };
  } catch (error) {
    return { ending: 'threw', error };
  }
}

/** After an abort, only an error with a kind is the tool's own account. Any other is just the abort coming back. */
export const isOwnAccount = (error: unknown): boolean => propertyOf(error, 'kind') !== undefined;

const CONNECTION_LOST =
  /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT))$/;

/** The request may have arrived, and its answer did not. */
export const lostItsConnection = (error: unknown): boolean =>
  CONNECTION_LOST.test(codeOf(error) ?? '') ||
  ['TimeoutError', 'AbortError'].includes(String(propertyOf(error, 'name')));

export function faultOf(error: unknown): Fault {
  const kind = propertyOf(error, 'kind');
  if (kind === 'transient' || kind === 'invalid' || kind === 'not_found' || kind === 'failed') return kind;
  return lostItsConnection(error) || neverConnected(error) ? 'transient' : 'failed';
}
