import { keys } from '../../src/store/keys.ts';
import type { Branch } from '../../src/system/service.ts';
import type { HubView } from './fleet.ts';

/** Of the runs that wait for one agent's approvals, so many are named. */
const MOST_ASKING = 20;

/** The hub's tree, and the agents that hang from its worker with the ids of their live runs. */
export interface Supervision {
  tree: Branch;
  agents: { name: string; running: string[]; asking: string[] }[];
}

export async function supervision(view: HubView): Promise<Supervision> {
  const { redis, setup } = view.fleet;
  const agents = setup.roster.all().map(async ({ name }) => {
    const [running, asking] = await Promise.all([
      redis.smembers(keys.working(name)),
      redis.smembers(keys.asking(name)),
    ]);
    return { name, running: running.toSorted(), asking: asking.toSorted().slice(0, MOST_ASKING) };
  });
  return { tree: view.tree(), agents: await Promise.all(agents) };
}
