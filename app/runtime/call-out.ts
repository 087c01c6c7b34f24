import { SECOND } from '../../src/config/duration.ts';
import { messageOf } from '../../src/system/errors.ts';
import { httpFetch } from '../../src/system/http-fetch.ts';

const TIMEOUT_MS = 15 * SECOND;

/** One request to an address of the owner's. A string says why there was no answer. Redirects are not followed. */
export async function callOut(
  url: string,
  init: RequestInit,
  signal: AbortSignal,
): Promise<Response | string> {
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
