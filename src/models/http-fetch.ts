/**
 * The `fetch` that both SDKs are given. Node's own gives up on a reply after five minutes, which a local model on a
 * small machine may need, and it takes more CPU and memory than node:http.
 */
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { isRecord, parseJson } from '../system/text.ts';

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

export async function httpFetch(input: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const message = await send(new URL(input instanceof Request ? input.url : input), init);
  const status = message.statusCode ?? 502;
  const headers = Object.entries(message.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  if (status < 300 && message.headers['content-type']?.includes('event-stream')) {
    return new Response(toWebStream(bounded(message)), { status, headers });
  }
  const body = await buffer(bounded(message));
  return new Response(body.length === 0 ? null : status < 300 ? body : asErrorBody(body.toString()), {
    status,
    headers,
  });
}

function send(url: URL, { method, headers, body, signal }: RequestInit): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const options = { method, headers: Object.fromEntries(new Headers(headers)) };
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, resolve);
    // Node's own `signal` option destroys the socket with an error, which nobody hears once the reply has arrived.
    const abort = (): void => void request.destroy();
    signal?.addEventListener('abort', abort);
    request.on('error', reject).on('close', () => signal?.removeEventListener('abort', abort));
    request.end(body);
  });
}

/** OpenAI's SDK drops a JSON error that is not under `error`, which is how Gemini and vLLM, among others, send theirs. */
function asErrorBody(text: string): string {
  const [said] = [parseJson(text)].flat();
  return isRecord(said) ? JSON.stringify('error' in said ? said : { error: said }) : text;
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
