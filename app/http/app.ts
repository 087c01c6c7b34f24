/** The routes, in the order in which a request meets their guards. */
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { timeout } from 'hono/timeout';
import { MAX_DATA_BYTES } from '../../queues/admissions.ts';
import { SECOND } from '../../src/config/duration.ts';
import { answers } from '../../src/store/connection.ts';
import { DiskFull } from '../../src/store/room.ts';
import type { Services } from '../../src/system/service.ts';
import type { Logger } from '../../src/telemetry/log.ts';
import { languageOf } from '../../supervisors/alerts/phrases.ts';
import type { HubView } from '../operations/fleet.ts';
import { hookRoutes } from './hooks.ts';
import { onFirstUse } from './lazy.ts';
import { loginRoutes, ownerOnly } from './login.ts';
import { knownHostsOnly, ownPagesOnly } from './other-sites.ts';
import { PARTS } from './parts.ts';
import type { Passes } from './passes.ts';
import { refuse } from './refusal.ts';
import { bodyUpTo } from './size.ts';

/** While Redis is away, whatever asks it waits. */
const PATIENCE_MS = 30 * SECOND;

const NEEDS_REDIS = /^\/(metrics|queues\/api\/|api\/(?!halt$))/;

/** What a part opens is added to `services`. */
export function createApp(view: HubView, passes: Passes, services: Services): Hono {
  const { redis, setup } = view.fleet;
  const { settings, env, log } = setup;
  const language = languageOf(settings.language, env);
  const app = emptyApp(log);

  app.use(timeout(PATIENCE_MS, () => new HTTPException(503, { message: 'The hub did not answer in time.' })));
  // A webhook has a secret of its own, and may come through a tunnel under any name.
  app.route('/', hookRoutes(view.fleet));

  app.on('GET', ['/health', '/healthz'], async (c) => {
    const ok = await answers(redis);
    return c.json({ ok }, ok ? 200 : 503);
  });

  app.use(knownHostsOnly(settings.http), ownPagesOnly);
  app.route('/', loginRoutes(passes, language));

  app.use(ownerOnly(passes, language), bodyUpTo(MAX_DATA_BYTES));
  // What is sent to a Redis that is away would be done whenever it came back. A halt has the STOP file to fall back on.
  app.use(async (c, next) =>
    NEEDS_REDIS.test(c.req.path) && !(await answers(redis))
      ? refuse(c, 503, "The hub's Redis does not answer, so nothing was done.", { 'Retry-After': '5' })
      : next(),
  );
  for (const part of PARTS) {
    const loaded = onFirstUse(async () => emptyApp(log).route('/', await part.load(view, services)));
    app.all(part.path, async (c) => (await loaded()).fetch(c.req.raw, c.env));
  }
  return app;
}

const emptyApp = (log: Logger): Hono =>
  new Hono()
    .notFound((c) => refuse(c, 404, 'There is no such route.'))
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.res ?? refuse(c, error.status, error.message);
      if (error instanceof DiskFull) return refuse(c, 503, error.message, { 'Retry-After': '60' });
      // A sender that hangs up is no fault of the hub's.
      if (!c.req.raw.signal.aborted)
        log.error({ err: error }, `answering ${c.req.method} ${c.req.path} failed`);
      return refuse(c, 500, 'The hub failed to answer. Its log says why.');
    });

/** The adapter would otherwise replace the global Request and Response, for the owner's code too. */
export const listenerOf = (app: Hono) => getRequestListener(app.fetch, { overrideGlobalObjects: false });
