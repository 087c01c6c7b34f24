/** What the owner finds behind the login. Each part is loaded by its first request. */
import { Hono } from 'hono';
import type { Services } from '../../src/system/service.ts';
import type { HubView } from '../operations/fleet.ts';

export interface Part {
  /** The first part whose path fits gets the request. */
  path: string;
  load(view: HubView, services: Services): Promise<Hono>;
}

export const PARTS: Part[] = [
  {
    path: '/metrics',
    async load(view) {
      const metrics = (await import('../operations/metrics.ts')).metricsOf(view);
      return new Hono().get('/metrics', async (c) =>
        c.body(await metrics(), 200, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' }),
      );
    },
  },
  {
    path: '/queues/*',
    load: async ({ fleet }, services) => (await import('./bull-board.ts')).bullBoardRoutes(fleet, services),
  },
  { path: '/*', load: async (view) => (await import('../dashboard/routes.ts')).dashboardRoutes(view) },
];
