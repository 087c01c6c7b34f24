/** MCP over streamable HTTP. */
import { setMaxListeners } from 'node:events';
import { isJSONRPCRequest, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import type { McpServerSettings } from '../../config/mcp.ts';
import { httpFetch } from '../../system/http-fetch.ts';
import { within } from '../../system/timing.ts';

/** The code of the error that stands in for an answer whose stream ended without one. */
export const STREAM_ENDED = -31_999;

const FAREWELL_MS = 1000;

type Send = StreamableHTTPClientTransport['send'];

export class HttpTransport extends StreamableHTTPClientTransport {
  constructor({ url = '', headers }: McpServerSettings) {
    super(new URL(url), {
      requestInit: { headers },
      fetch(input, init) {
        // All the calls of a session listen to one signal.
        if (init?.signal) setMaxListeners(0, init.signal);
        return httpFetch(input, init);
      },
    });
  }

  /** The library would leave such a request waiting for its timeout. It ignores a second answer to one that has had its own. */
  override send(...[message, options]: Parameters<Send>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: STREAM_ENDED, message: 'the connection ended before the answer' };
    const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: '2.0', id: message.id, error });
    return super.send(message, { onRequestStreamEnd, ...options });
  }

  override async close(): Promise<void> {
    await within(FAREWELL_MS, this.terminateSession());
    await super.close();
  }

  /** The protocol says 404, and many servers say 400. Either way the request was not acted on. */
  hasExpired(error: unknown): boolean {
    if (!(error instanceof SdkHttpError) || this.sessionId === undefined) return false;
    return (
      error.status === 404 || (error.status === 400 && /session|not initiali[sz]ed/i.test(error.message))
    );
  }
}
