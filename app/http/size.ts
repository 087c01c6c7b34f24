import type { Context, MiddlewareHandler } from 'hono';
import { count } from '../../src/system/text.ts';
import { changesSomething } from './other-sites.ts';
import { refuse } from './refusal.ts';

export const tooLarge = (c: Context, maxBytes: number): Response =>
  refuse(c, 413, `The body is too large: the limit is ${count(maxBytes, 'byte')}.`);

/**
 * Hono's own limit fails on a body of no stated length, unless its adapter has replaced the global Request. This one
 * reads such a body into a plain Request, on which Hono's works too.
 */
export const bodyUpTo =
  (maxBytes: number): MiddlewareHandler =>
  async (c, next) => {
    const stated = c.req.header('Content-Length');
    if (Number(stated) > maxBytes) return tooLarge(c, maxBytes);
    const body = stated === undefined && changesSomething(c) ? c.req.raw.body : null;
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
