import type { Context, MiddlewareHandler } from 'hono';
import { count } from '../../src/system/text.ts';
import { refuse } from './refusal.ts';

export const tooLarge = (c: Context, maxBytes: number): Response =>
  refuse(c, 413, `The body is too large: the limit is ${count(maxBytes, 'byte')}.`);

/** Hono's own limit copies the request in a way that works only if its adapter has replaced the global Request. */
export const bodyUpTo =
  (maxBytes: number): MiddlewareHandler =>
  async (c, next) => {
    if (Number(c.req.header('Content-Length')) > maxBytes) return tooLarge(c, maxBytes);
    const body = c.req.header('Transfer-Encoding') === undefined ? null : c.req.raw.body;
    if (!body) return next();

    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body.values({ preventCancel: true }) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > maxBytes) return tooLarge(c, maxBytes);
      chunks.push(chunk);
    }
    const { url, method, headers, signal } = c.req.raw;
    c.req.raw = new Request(url, { method, headers, signal, body: Buffer.concat(chunks) });
    return next();
  };
