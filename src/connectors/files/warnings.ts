import { type Agent, agentFile } from '../../config/agent.ts';
import type { Problem } from '../../config/problems.ts';
import type { HarnessPlace } from './harness.ts';
import { isWithin, statsOf } from './paths.ts';
import { type Area, areaOf, type Territory, territoryOf } from './territory.ts';

const FILE_TOOL = /^file_(read|list|search|write|edit|move|delete|undo)$/;

export const hasFileTools = ({ tools }: Agent): boolean => tools.some((name) => FILE_TOOL.test(name));

export function folderWarnings(place: HarnessPlace, agent: Agent): Problem[] {
  const territory = territoryOf(place, agent);
  return territory.areas.flatMap((area) => {
    const trouble = troubleWith(area, territory);
    return trouble
      ? [{ file: agentFile(agent.name), field: 'folders', message: `"${area.written}" ${trouble}` }]
      : [];
  });
}

function troubleWith({ path, diverted }: Area, territory: Territory): string | undefined {
  if (diverted)
    return 'goes through a link where an agent can write, so it allows nothing; list the real folder';
  if (isWithin(territory.harness.root, path))
    return "holds the home, which stays out of reach, as do other agents' workspaces";
  if (path === territory.harness.workspaces) return "allows nothing; list each agent's workspace by its name";
  if (!areaOf(territory, path)) return 'belongs to Arnés or to the system, so it allows nothing';
  return statsOf(path) || isWithin(path, territory.workspace) ? undefined : 'does not exist';
}
