/** The `fetch` that the providers' SDKs are given. */
import { fetchWith } from '../system/http-fetch.ts';
import { isRecord, parseJson } from '../system/text.ts';

export const sdkFetch = fetchWith((body, head) => {
  const text = body.toString().replace(/^\ufeff/, '');
  return new ReadResponse(head.status < 300 ? text : asErrorBody(text), head);
});

/** OpenAI's SDK drops a JSON error that is not under `error`, which is how Gemini and vLLM, among others, send theirs. */
function asErrorBody(text: string): string {
  const [said] = [parseJson(text)].flat();
  return isRecord(said) ? JSON.stringify('error' in said ? said : { error: said }) : text;
}

/** The SDKs read a whole reply as text or JSON, so it is made into a web stream, which is slow, only if they ask for one. */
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
