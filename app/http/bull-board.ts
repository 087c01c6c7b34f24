/** Bull Board, for looking only. */
import { createBullBoard } from '@bull-board/api';
import { HonoAdapter } from '@bull-board/hono';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono, type MiddlewareHandler } from 'hono';
import { viewQueues } from '../../queues/board.ts';
import type { Redact } from '../../src/security/redact.ts';
import type { Services } from '../../src/system/service.ts';
import type { Fleet } from '../operations/fleet.ts';
import { contentPolicy } from './headers.ts';
import { changesSomething } from './other-sites.ts';
import { refuse } from './refusal.ts';

const BASE = '/queues';

const POLICY = contentPolicy({ 'style-src': "'self' 'unsafe-inline'", 'base-uri': "'self'" });

const OUTSIDE_LINK = /<link [^>]*href="https?:[^>]*>/g;

/** Its own read-only mode hides the buttons, but leaves it to each handler to refuse. */
const readOnly: MiddlewareHandler = async (c, next) =>
  changesSomething(c)
    ? refuse(c, 405, 'The queues are read-only here. Use the dashboard or the commands.', {
        Allow: 'GET, HEAD',
      })
    : next();

const withoutWebFonts: MiddlewareHandler = async (c, next) => {
  await next();
  if (!c.res.headers.get('Content-Type')?.startsWith('text/html')) return;
  c.res = new Response((await c.res.text()).replace(OUTSIDE_LINK, ''), c.res);
  c.header('Content-Security-Policy', POLICY);
};

/** Another program's job is kept as it was sent, and its refusal may quote it. */
const withoutSecrets =
  (redact: Redact): MiddlewareHandler =>
  async (c, next) => {
    await next();
    if (!c.res.headers.get('Content-Type')?.startsWith('application/json') || !c.req.path.includes('/api/'))
      return;
    c.res = new Response(redact(await c.res.text()), c.res);
  };

export function bullBoardRoutes({ redis, setup }: Fleet, services: Services): Hono {
  const { adapters } = services.add(viewQueues(redis, setup.log));
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(BASE);
  const uiConfig = { boardTitle: 'Arnés', hideDocsLink: true, miscLinks: [{ text: 'Dashboard', url: '/' }] };
  createBullBoard({ queues: adapters, serverAdapter, options: { uiConfig } });
  const board = serverAdapter.registerPlugin();
  return new Hono()
    .use(`${BASE}/*`, readOnly, withoutWebFonts, withoutSecrets(setup.redact))
    .route(BASE, board)
    .get(`${BASE}/`, () => board.request('/'));
}
