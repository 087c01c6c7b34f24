/** One request to an address that the owner chose. Its faults never quote the address, which may be a secret. */
import type { IncomingMessage } from 'node:http';
import { messageOf } from '../../../system/errors.ts';
import { CutOff, toolError } from '../../../tools/tool.ts';
import { readBody } from '../../http/body.ts';
import { decode } from '../../http/charset.ts';
import { type Reply, sendOnce } from '../../http/exchange.ts';

const MAX_REPLY_MB = 30;

export interface Request {
  method: string;
  headers?: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

export const isWrite = ({ method }: Request): boolean => method === 'PUT' || method === 'DELETE';

/** `who` names the other side in messages. */
export async function exchange(who: string, url: URL, request: Request): Promise<Reply> {
  const { method, body = '', signal } = request;
  const headers = {
    'user-agent': 'Arnes',
    'accept-encoding': 'gzip',
    'content-length': String(Buffer.byteLength(body)),
    ...request.headers,
  };
  let hasLeft = false;
  const response = await sendOnce({ service: who, url: url.href, method, headers, body }, signal, () => {
    hasLeft = true;
  }).catch((fault: unknown) => {
    throw hasLeft && isWrite(request) && !signal.aborted ? new CutOff(messageOf(fault)) : fault;
  });
  const text = await bytesOf(response, who, signal).then(
    (bytes) => textOf(bytes, response),
    (error: unknown) => {
      // The status has said what became of a write.
      if (isWrite(request)) return '';
      throw error;
    },
  );
  return { status: response.statusCode ?? 0, headers: response.headers, text };
}

export async function bytesOf(response: IncomingMessage, who: string, signal: AbortSignal): Promise<Buffer> {
  const { bytes, isCut } = await readBody(response, who, signal, MAX_REPLY_MB * 1_000_000);
  if (isCut) throw toolError('failed', `The answer of ${who} is over the limit of ${MAX_REPLY_MB} MB.`);
  return bytes;
}

export function textOf(bytes: Buffer, { headers }: IncomingMessage): string {
  // Some writers fold a line in the middle of a character.
  const whole = bytes.toString('latin1').replace(/\r?\n[ \t](?=[\x80-\xbf])/g, '');
  return decode({ bytes: Buffer.from(whole, 'latin1'), isCut: false }, headers['content-type'] ?? '');
}
