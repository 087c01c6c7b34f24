/**
 * A `fetch` over node:http. Node's own gives up on a reply after five minutes, which a local model on a small machine
 * may need, and it takes more CPU and memory.
 */
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { sum } from '../system/numbers.ts';
import { isRecord, parseJson } from '../system/text.ts';

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

type Address = string | URL | Request;

/** A body may also be a list of pieces, which are sent without being copied. */
type Init = Omit<RequestInit, 'body'> & { body?: RequestInit['body'] | Buffer[] };

export async function httpFetch(input: Address, init: Init = {}): Promise<Response> {
  const message = await send(input, init);
  if (isEventStream(message)) return streamOf(message);
  const body = await bodyOf(message);
  return new Response(body.length === 0 ? null : body, headOf(message));
}

/** The SDKs read a whole reply as text or JSON, so it is made into a web stream, which is slow, only if they ask for one. */
export async function sdkFetch(input: Address, init: Init = {}): Promise<Response> {
  const message = await send(input, init);
  if (isEventStream(message)) return streamOf(message);
  const text = (await bodyOf(message)).toString().replace(/^\ufeff/, '');
  return new ReadResponse(text, headOf(message));
}

class ReadResponse extends Response {
  readonly #text: string;
  #body?: Response['body'];

  constructor(text: string, head: ResponseInit) {
    super(null, head);
    this.#text = text;
  }

  override readonly text = async (): Promise<string> => this.#text;
  override readonly json = async (): Promise<unknown> => JSON.parse(this.#text);

  // Some servers label a stream of events as something else. Node's types have this as a field, and it is a getter.
  static {
    Object.defineProperty(ReadResponse.prototype, 'body', {
      get(this: ReadResponse) {
        this.#body ??= new Response(this.#text).body;
        return this.#body;
      },
    });
  }
}

function send(input: Address, { method, headers, body, signal }: Init): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const url = new URL(input instanceof Request ? input.url : input);
    const options = {
      method,
      headers: Object.fromEntries(headers instanceof Headers ? headers : new Headers(headers)),
    };
    const request = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, resolve);
    // Node's own `signal` option destroys the socket with an error, which nobody hears once the reply has arrived.
    const abort = (): void => void request.destroy();
    signal?.addEventListener('abort', abort);
    request.on('error', reject).on('close', () => signal?.removeEventListener('abort', abort));
    if (!Array.isArray(body)) return void request.end(body);
    const pieces = body as Buffer[];
    request.setHeader('content-length', sum(pieces.map(({ length }) => length)));
    for (const piece of pieces) request.write(piece);
    request.end();
  });
}

const statusOf = ({ statusCode }: IncomingMessage): number => statusCode ?? 502;

const headOf = (message: IncomingMessage): ResponseInit => ({
  status: statusOf(message),
  headers: Object.entries(message.headers).map(([name, value]): [string, string] => [name, String(value)]),
});

const isEventStream = (message: IncomingMessage): boolean =>
  statusOf(message) < 300 && Boolean(message.headers['content-type']?.includes('event-stream'));

const tooLarge = (): Error => new Error('the reply is over the limit of 64 MiB');

const bodyOf = (message: IncomingMessage): Promise<Buffer<ArrayBuffer>> =>
  new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    message.on('error', reject).on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) message.destroy(tooLarge());
      else chunks.push(chunk);
    });
    message.on('end', () => {
      const body = Buffer.concat(chunks);
      resolve(statusOf(message) < 300 ? body : asErrorBody(body));
    });
  });

/** OpenAI's SDK drops a JSON error that is not under `error`, which is how Gemini and vLLM, among others, send theirs. */
function asErrorBody(body: Buffer<ArrayBuffer>): Buffer<ArrayBuffer> {
  const [said] = [parseJson(body.toString())].flat();
  return isRecord(said) ? Buffer.from(JSON.stringify('error' in said ? said : { error: said })) : body;
}

function streamOf(message: IncomingMessage): Response {
  const chunks = bounded(message);
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void chunks.return().catch(() => {}),
  });
  return new Response(stream, headOf(message));
}

async function* bounded(message: AsyncIterable<Buffer>): AsyncGenerator<Buffer, void> {
  let size = 0;
  for await (const chunk of message) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw tooLarge();
    yield chunk;
  }
}
