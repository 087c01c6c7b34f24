import { Hono } from 'hono';
import { type Answer, pendingApprovals } from '../../../src/journal/decisions.ts';
import { answerApproval } from '../../operations/approvals.ts';
import type { HubView } from '../../operations/fleet.ts';
import { BY, found } from './request.ts';

export function approvalRoutes({ fleet }: HubView): Hono {
  const answer = async (prefix: string, decision: Answer['decision']) => {
    const { id, runId, agent, tool } = await found(() => answerApproval(fleet, prefix, { decision, by: BY }));
    return { id, runId, agent, tool, decision };
  };
  return new Hono()
    .get('/', async (c) => c.json(await pendingApprovals(fleet.redis, fleet.setup.clock())))
    .post('/:id/approve', async (c) => c.json(await answer(c.req.param('id'), 'approved')))
    .post('/:id/deny', async (c) => c.json(await answer(c.req.param('id'), 'denied')));
}
