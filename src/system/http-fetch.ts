/**
 * A `fetch` over node:http. Node's own gives up on a reply after five minutes, which a local model on a small machine
 * may need, and it takes more CPU and memory.
 */
import type { IncomingMessage } from 'node:http';
import { httpRequest, type Outgoing } from './http-request.ts';

const MAX_REPLY_MIB = 64;

type Init = Omit<RequestInit, 'body'> & { body?: RequestInit['body'] | Buffer[] };
type Head = ResponseInit & { status: number };

/** A stream of events is handed on as it comes. Any other reply is read whole, and then given to `respond`. */
export const fetchWith =
  (respond: (body: Buffer<ArrayBuffer>, head: Head) => Response) =>
  async (input: string | URL | Request, { method, headers, body, signal }: Init = {}): Promise<Response> => {
    const message = await httpRequest(new URL(input instanceof Request ? input.url : input), {
      method,
      headers: Object.fromEntries(headers instanceof Headers ? headers : new Headers(headers)),
      body: (body ?? undefined) as Outgoing['body'],
      signal: signal ?? undefined,
    });
    const head = headOf(message);
    if (head.status < 300 && message.headers['content-type']?.includes('event-stream'))
      return new Response(streamOf(message), head);
    const chunks: Buffer[] = [];
    for await (const chunk of bounded(message)) chunks.push(chunk);
    // A body that ends with its connection looks whole when an abort closes that.
    signal?.throwIfAborted();
    return respond(Buffer.concat(chunks), head);
  };

export const httpFetch = fetchWith((body, head) => new Response(body.length === 0 ? null : body, head));

const headOf = ({ statusCode = 502, headers }: IncomingMessage): Head => ({
  status: statusCode,
  headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
});

function streamOf(message: IncomingMessage): ReadableStream<Uint8Array> {
  const chunks = bounded(message);
  return new ReadableStream({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void message.destroy(),
  });
}

async function* bounded(message: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const chunk of message) {
    size += chunk.length;
    if (size > MAX_REPLY_MIB * 2 ** 20)
      throw new Error(`the reply is over the limit of ${MAX_REPLY_MIB} MiB`);
    yield chunk;
  }
}
