import { Hono } from 'hono';
import { z } from 'zod';
import { cancelRun } from '../../operations/brakes.ts';
import type { HubView } from '../../operations/fleet.ts';
import { rateRun } from '../../operations/rate.ts';
import { timelineOf, tracedCall } from '../../operations/timeline.ts';
import { findRun, traceRun } from '../../operations/trace.ts';
import { agentName, BY, bodyOf, found, queryOf, wholeNumber } from './request.ts';

const listing = z.strictObject({ agent: agentName.optional(), limit: wholeNumber(1000).default(20) });
const rating = z.strictObject({ score: z.number(), why: z.string().optional() });

export function runRoutes({ fleet }: HubView): Hono {
  const { history } = fleet;
  const known = (prefix: string): Promise<string> => found(() => findRun(history, prefix));
  return new Hono()
    .get('/', async (c) => {
      const { agent, limit } = queryOf(c, listing);
      return c.json(await history.newest(limit, agent));
    })
    .get('/:run', async (c) => c.json(await found(() => traceRun(history, c.req.param('run')))))
    .get('/:run/timeline', async (c) => c.json(await found(() => timelineOf(history, c.req.param('run')))))
    .get('/:run/steps/:step{\\d{1,9}}/calls/:call{\\d{1,9}}', async (c) => {
      const { run, step, call } = c.req.param();
      return c.json(await found(() => tracedCall(history, run, { step: Number(step), call: Number(call) })));
    })
    .post('/:run/cancel', async (c) => c.json(await cancelRun(fleet, await known(c.req.param('run')), BY)))
    .post('/:run/rate', async (c) => {
      const given = await bodyOf(c, rating);
      return c.json(await rateRun(fleet, await known(c.req.param('run')), given));
    });
}
