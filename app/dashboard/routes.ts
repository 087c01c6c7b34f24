/** The dashboard: its page, and the JSON routes that the page calls. Whoever mounts these checks the login and limits the body. */
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { Obstacle, UsageError } from '../../src/system/errors.ts';
import type { HubView } from '../operations/fleet.ts';
import { agentRoutes } from './api/agents.ts';
import { approvalRoutes } from './api/approvals.ts';
import { fleetRoutes } from './api/fleet.ts';
import { memoryRoutes } from './api/memory.ts';
import { runRoutes } from './api/runs.ts';
import { shellRoutes } from './shell.ts';

export function dashboardRoutes(view: HubView): Hono {
  const api = new Hono()
    .route('/', fleetRoutes(view))
    .route('/agents', agentRoutes(view))
    .route('/runs', runRoutes(view))
    .route('/approvals', approvalRoutes(view))
    .route('/memory', memoryRoutes(view))
    .onError((error, c) => {
      if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
      if (error instanceof UsageError) return c.json({ error: error.message }, 400);
      if (error instanceof Obstacle) return c.json({ error: error.message }, 409);
      throw error;
    });
  return new Hono().route('/api', api).route('/', shellRoutes(view));
}
