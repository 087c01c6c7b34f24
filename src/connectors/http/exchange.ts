/** One request to a service's API. It knows whether a write that failed may have arrived. */

import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { messageOf } from '../../system/errors.ts';
import { httpRequest } from '../../system/http-request.ts';
import { withDeadline } from '../../system/timing.ts';
import { CutOff, toolError } from '../../tools/tool.ts';
import { readBody } from './body.ts';
import { networkFault, OWN_CONNECTION } from './wire.ts';

const PATIENCE_MS = 45_000;
const MAX_REPLY_BYTES = 32_000_000;

export interface Exchange {
  /** Messages use this and never the address, which may be a secret. */
  service: string;
  url: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  isWrite: boolean;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** Follows no redirect, which would take the token elsewhere. */
export async function exchange(asked: Exchange, outer: AbortSignal): Promise<Reply> {
  const { service, isWrite } = asked;
  const late = toolError('transient', `${service} did not answer in ${PATIENCE_MS / 1000} seconds.`);
  let hasConnected = false;
  try {
    return await withDeadline({ ms: PATIENCE_MS, late, outer }, async (signal) => {
      const response = await sendOnce(asked, signal, () => {
        hasConnected = true;
      });
      const { bytes, isCut } = await readBody(response, service, signal, MAX_REPLY_BYTES);
      if (isCut) throw toolError('failed', `The reply of ${service} is over the limit of 32 MB.`);
      return { status: response.statusCode ?? 0, headers: response.headers, text: bytes.toString() };
    });
  } catch (error) {
    throw isWrite && hasConnected ? new CutOff(messageOf(error)) : error;
  }
}

/** On a connection of its own, which tells a write that never left from one whose answer was lost. */
export function sendOnce(
  { service, url, method, headers, body }: Omit<Exchange, 'isWrite'>,
  signal: AbortSignal,
  onConnect: () => void,
): Promise<IncomingMessage> {
  return httpRequest(new URL(url), { ...OWN_CONNECTION, method, headers, body, signal, onConnect }).catch(
    (error: unknown) => {
      throw networkFault(service, error, signal);
    },
  );
}

/** For a 5xx, which may come after the work was done. */
export function serverFault(
  { service, isWrite }: Pick<Exchange, 'service' | 'isWrite'>,
  status: number,
): Error {
  const message = `${service} answered HTTP ${status}.`;
  return isWrite ? new CutOff(message) : toolError('transient', message);
}

export function retryAfterMs({ headers }: Reply): number | undefined {
  const seconds = headers['retry-after'] ?? '';
  return /^\d+(\.\d+)?$/.test(seconds) ? Math.ceil(Number(seconds)) * 1000 : undefined;
}
