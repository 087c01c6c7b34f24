import { Hono } from 'hono';
import type { HubView } from '../operations/fleet.ts';

export const dashboardRoutes = (_view: HubView): Hono => new Hono();
