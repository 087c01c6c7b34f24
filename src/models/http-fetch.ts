/**
 * The `fetch` that both SDKs are given. Node's own gives up on a reply after five minutes, which a local model on a
 * small machine may need, and it takes more CPU and memory than node:http.
 */
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { buffer } from 'node:stream/consumers';

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

export async function httpFetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const url = new URL(input instanceof Request ? input.url : input);
  const message = await new Promise<IncomingMessage>((resolve, reject) => {
    const send = url.protocol === 'https:' ? httpsRequest : httpRequest;
    const headers = Object.fromEntries(new Headers(init.headers));
    send(url, { method: init.method, headers, signal: init.signal ?? undefined }, resolve)
      .on('error', reject)
      .end(init.body);
  });

  const status = message.statusCode ?? 502;
  const headers = Object.entries(message.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  const chunks = bounded(message);
  const body = message.headers['content-type']?.includes('event-stream')
    ? toWebStream(chunks)
    : await buffer(chunks);
  return new Response([204, 205, 304].includes(status) ? null : body, { status, headers });
}

async function* bounded(message: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const chunk of message) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error('the reply is over the limit of 64 MiB');
    yield chunk;
  }
}

const toWebStream = (chunks: AsyncGenerator<Buffer, void>): ReadableStream<Uint8Array> =>
  new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void chunks.return().catch(() => {}),
  });
