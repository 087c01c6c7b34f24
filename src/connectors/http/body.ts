/** Reads a response's bytes, up to a limit that holds before and after decompression. */
import type { IncomingMessage } from 'node:http';
import type { Transform } from 'node:stream';
import { constants, createBrotliDecompress, createInflateRaw, createUnzip } from 'node:zlib';
import { toolError } from '../../tools/tool.ts';
import { networkFault } from './wire.ts';

const MAX_BODY_BYTES = 5_000_000;

export interface Body {
  bytes: Buffer;
  isCut: boolean;
}

export async function readBody(
  response: IncomingMessage,
  who: string,
  signal: AbortSignal,
  limit = MAX_BODY_BYTES,
): Promise<Body> {
  const sent = await take(response, limit).catch((error: unknown) => {
    throw networkFault(who, error, signal);
  });
  // A body that ends with its connection looks whole when an abort closes that.
  signal.throwIfAborted();
  const unpacker = unpackerOf(response.headers['content-encoding'] ?? '', sent);
  if (!unpacker || sent.bytes.length === 0) return sent;
  const { bytes, isCut } = await take(unpacker.end(sent.bytes), limit).catch(() => {
    throw toolError('failed', `${who} sent compressed data that is damaged.`);
  });
  return { bytes, isCut: isCut || sent.isCut };
}

/** Leaving the loop destroys the stream. */
async function take(stream: AsyncIterable<Buffer>, limit: number): Promise<Body> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) return { bytes: Buffer.concat(chunks, limit), isCut: true };
  }
  return { bytes: Buffer.concat(chunks), isCut: false };
}

function unpackerOf(encoding: string, { bytes, isCut }: Body): Transform | undefined {
  const options = isCut ? { finishFlush: constants.Z_SYNC_FLUSH } : {};
  switch (encoding.toLowerCase()) {
    case 'gzip':
    case 'x-gzip':
      return createUnzip(options);
    case 'deflate':
      // Some servers leave out zlib's header, whose first byte ends in 8.
      return (bytes[0] ?? 0) % 16 === 8 ? createUnzip(options) : createInflateRaw(options);
    case 'br':
      return createBrotliDecompress(isCut ? { finishFlush: constants.BROTLI_OPERATION_FLUSH } : {});
    default:
      return undefined;
  }
}
