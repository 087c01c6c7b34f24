import { Hono } from 'hono';
import { agentProfile } from '../../operations/agent-profile.ts';
import { knownAgent } from '../../operations/agents.ts';
import { pauseAgent, resumeAgent } from '../../operations/brakes.ts';
import { compare } from '../../operations/compare.ts';
import type { HubView } from '../../operations/fleet.ts';
import { trigger } from '../../operations/submit.ts';
import { BY, found } from './request.ts';

export function agentRoutes({ fleet }: HubView): Hono {
  const { admissions, history, setup } = fleet;
  const known = (typed: string): Promise<string> => found(() => knownAgent(setup.roster, typed));
  return new Hono()
    .get('/:agent', async (c) => c.json(agentProfile(setup.roster, await known(c.req.param('agent')))))
    .get('/:agent/versions', async (c) => c.json(await compare(history, await known(c.req.param('agent')))))
    .post('/:agent/pause', async (c) =>
      c.json({ agent: await found(() => pauseAgent(fleet, c.req.param('agent'), BY)), paused: true }),
    )
    .post('/:agent/resume', async (c) =>
      c.json({ agent: await found(() => resumeAgent(fleet, c.req.param('agent'), BY)), paused: false }),
    )
    .post('/:agent/trigger', async (c) => {
      const agent = await known(c.req.param('agent'));
      return c.json({ runId: await trigger(admissions, setup.roster, agent, setup.clock()) }, 202);
    });
}
