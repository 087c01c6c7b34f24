import { type IncomingMessage, request as plainRequest, type RequestOptions } from 'node:http';
import { request as secureRequest } from 'node:https';
import { sum } from './numbers.ts';

export interface Outgoing extends Omit<RequestOptions, 'signal'> {
  /** The pieces of a list are sent without being copied. */
  body?: string | Uint8Array | Buffer[];
  /** It also ends a reply that is still being read. */
  signal?: AbortSignal;
  /** From then on the request may have arrived. Only for a connection that is not shared. */
  onConnect?(this: void): void;
}

/** One request, which follows no redirect. Resolves with the head of the reply, which the caller reads or destroys. */
export function httpRequest(
  url: URL,
  { body, signal, onConnect, ...options }: Outgoing,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const isSecure = url.protocol === 'https:';
    let isAnswered = false;
    const request = (isSecure ? secureRequest : plainRequest)(url, options, (reply) => {
      isAnswered = true;
      resolve(reply);
    });
    // Node's own `signal` option destroys the socket with an error, which nobody hears once the reply has arrived.
    const abort = (): void => void request.destroy();
    signal?.addEventListener('abort', abort);
    if (onConnect)
      request.on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', onConnect));
    request.on('error', reject).on('close', () => {
      signal?.removeEventListener('abort', abort);
      // A reply that switches protocols ends the request with neither a response nor an error.
      if (!isAnswered) reject(new Error('the connection was closed with no answer'));
    });
    if (!Array.isArray(body)) return void request.end(body);
    request.setHeader('content-length', sum(body.map(({ length }) => length)));
    for (const piece of body) request.write(piece);
    request.end();
  });
}
