import { Hono } from 'hono';
import { z } from 'zod';
import type { Digests } from '../../../src/journal/history.ts';
import { charts, MOST_DAYS } from '../../operations/charts.ts';
import type { HubView } from '../../operations/fleet.ts';
import { halt, orStopFile, unhalt } from '../../operations/halt.ts';
import { fleetStatus } from '../../operations/status.ts';
import { supervision } from '../../operations/supervision.ts';
import type { Tally } from '../../operations/tally.ts';
import { agentName, BY, queryOf, wholeNumber } from './request.ts';

const span = z.strictObject({ days: wholeNumber(MOST_DAYS).default(7), agent: agentName.optional() });

export function fleetRoutes(view: HubView): Hono {
  const { redis, history, setup } = view.fleet;
  const { clock, settings, home } = setup;
  const pastDays: Digests<Tally> = new Map();
  return new Hono()
    .get('/status', async (c) => c.json(await fleetStatus({ redis, address: view.address }, setup, clock())))
    .get('/supervision', async (c) => c.json(await supervision(view)))
    .get('/charts', async (c) =>
      c.json(
        await charts(history, { ...queryOf(c, span), now: clock(), timezone: settings.timezone }, pastDays),
      ),
    )
    .post('/halt', async (c) => {
      await orStopFile(setup, halt(redis, clock(), BY));
      return c.json({ halted: true });
    })
    .post('/unhalt', async (c) => {
      await unhalt(redis, home, clock(), BY);
      return c.json({ halted: false });
    });
}
