/** The hub's listening socket. What answers on it is loaded by the first request. */
import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { SECOND } from '../../src/config/duration.ts';
import { DEFAULT_PORT } from '../../src/config/http.ts';
import { publishEndpoint } from '../../src/store/endpoint.ts';
import { codeOf, messageOf, Obstacle } from '../../src/system/errors.ts';
import { type Service, Services } from '../../src/system/service.ts';
import { within } from '../../src/system/timing.ts';
import type { HubView, Setup } from '../operations/fleet.ts';
import { HEADERS } from './headers.ts';
import { onFirstUse } from './lazy.ts';
import type { Passes } from './passes.ts';

const LOOPBACK = '127.0.0.1';

const LIMITS = {
  // A browser sends along the cookies of whatever else runs on the host.
  maxHeaderSize: 32 * 1024,
  headersTimeout: 10 * SECOND,
  requestTimeout: 30 * SECOND,
  connectionsCheckingInterval: 2 * SECOND,
};
const MAX_CONNECTIONS = 512;

/** How long a stop waits for the answers under way. */
const GRACE_MS = 500;

const OBSTACLES: Record<string, string> = {
  EADDRINUSE: 'the port is taken. Stop what holds it, or change http.port in arnes.yaml; 0 takes a free one',
  EACCES: 'this user may not take that port. Set http.port in arnes.yaml to one above 1023',
  EADDRNOTAVAIL: 'this machine has no such address. Change http.host in arnes.yaml, or ARNES_HTTP_HOST',
  ENOTFOUND: 'no address has that name. Change http.host in arnes.yaml, or ARNES_HTTP_HOST',
};

export interface HttpServer extends Service {
  port: number;
  /** With no slash at its end. */
  url: string;
}

/** `formerPort` is the one that it had before a restart within this process, where its pages are still open. */
export const startHttp = (view: HubView, passes: Passes, formerPort?: number): Promise<HttpServer> =>
  Services.start(async (services) => {
    const { setup, redis } = view.fleet;
    const listener = onFirstUse(async () => {
      const { createApp, listenerOf } = await import('./app.ts');
      return listenerOf(createApp(view, passes, services));
    });
    const answer: RequestListener = (request, response) => {
      response.setHeaders(HEADERS);
      listener()
        .then((listen) => listen(request, response))
        .catch((error: unknown) => {
          setup.log.error({ err: error }, 'answering a request failed');
          response.destroy();
        });
    };
    const server = createServer(LIMITS, answer);
    server.maxConnections = MAX_CONNECTIONS;

    const { address, port } = await listen(server, setup, formerPort);
    const crashed = once(server, 'error').then(([error]) => Promise.reject(error));
    services.add({ ended: crashed, stop: () => close(server) });
    const reachable = address === '0.0.0.0' || address === '::' ? LOOPBACK : address;
    const url = `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
    await publishEndpoint(redis, { port, url });
    return { port, url };
  });

async function listen(server: Server, { settings, env, log }: Setup, formerPort?: number) {
  const { host = env.ARNES_HTTP_HOST || LOOPBACK, port: chosen } = settings.http;
  const wanted = chosen || (formerPort ?? chosen ?? DEFAULT_PORT);
  const bind = async (port: number): Promise<AddressInfo> => {
    await once(server.listen(port, host), 'listening');
    return server.address() as AddressInfo;
  };
  try {
    return await bind(wanted);
  } catch (error) {
    if (chosen || codeOf(error) !== 'EADDRINUSE') {
      const why = OBSTACLES[codeOf(error) ?? ''] ?? messageOf(error);
      throw new Obstacle(`Cannot serve HTTP on port ${wanted} of ${host}: ${why}.`);
    }
    const taken = await bind(0);
    log.warn(`Port ${wanted} is taken, so HTTP is on port ${taken.port}. http.port in arnes.yaml fixes one.`);
    return taken;
  }
}

async function close(server: Server): Promise<void> {
  const closed = once(server.close(), 'close');
  if (!(await within(GRACE_MS, closed))) server.closeAllConnections();
  await closed;
}
