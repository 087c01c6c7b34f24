/** What keeps the pages of other sites out, though they run in the owner's browser. */
import { isIP } from 'node:net';
import type { Context, MiddlewareHandler } from 'hono';
import type { HttpSettings } from '../../src/config/http.ts';
import { refuse } from './refusal.ts';

const nameIn = (host: string): string =>
  URL.parse(`http://${host}`)?.hostname.replace(/^\[|[\].]$/g, '') ?? '';

export const changesSomething = ({ req }: Context): boolean => req.method !== 'GET' && req.method !== 'HEAD';

/** A site can point its own name at this machine (DNS rebinding). It cannot do so with an address, or with the owner's names. */
export function knownHostsOnly({ host = 'localhost', names }: HttpSettings): MiddlewareHandler {
  const known = new Set(['localhost', host, ...names].map(nameIn).filter(Boolean));
  return async (c, next) => {
    const name = nameIn(c.req.header('Host') ?? '');
    if (isIP(name) !== 0 || known.has(name)) return next();
    return refuse(
      c,
      403,
      `"${name}" is not a name of this hub. If it should be, add it to http.names in arnes.yaml.`,
    );
  };
}

/** Another port of this host is the same site but another origin. A program that is no browser sends neither header. */
function isFromElsewhere({ req }: Context): boolean {
  const [site, origin] = [req.header('Sec-Fetch-Site'), req.header('Origin')];
  if (site !== undefined) return site !== 'same-origin';
  // Browsers send only this one over plain HTTP to another machine.
  return origin !== undefined && URL.parse(origin)?.host !== req.header('Host')?.toLowerCase();
}

export const ownPagesOnly: MiddlewareHandler = async (c, next) =>
  changesSomething(c) && isFromElsewhere(c)
    ? refuse(c, 403, "Only the hub's own pages may change something, and this request came from another.")
    : next();
