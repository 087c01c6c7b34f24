import { type Agent, agentFile } from '../../config/agent.ts';
import type { Problem } from '../../config/problems.ts';
import type { ConnectorPlace } from '../connector.ts';
import { territoryOf } from '../files/territory.ts';
import { folderWarnings, hasFileTools } from '../files/warnings.ts';
import { frozenFolders } from './mounts.ts';

export function shellWarnings(place: ConnectorPlace, agent: Agent): Problem[] {
  const about = (field: string, message: string): Problem => ({
    file: agentFile(agent.name),
    field,
    message,
  });
  const unconfined = agent.tools.includes('shell')
    ? [
        about(
          'tools',
          '`shell` runs with your authority, so a command that you approve can reach the home and its secrets',
        ),
      ]
    : [];
  if (!agent.tools.includes('sandbox_shell')) return unconfined;

  const { redis } = place.settings;
  const exposed = [...(redis?.startsWith('redis') ? ['Redis'] : []), 'the HTTP port'];
  return [
    ...unconfined,
    // The file tools' own connector has said these already.
    ...(hasFileTools(agent) ? [] : folderWarnings(place, agent)),
    ...frozenFolders(territoryOf(place, agent)).map((folder) =>
      about(
        'folders',
        `${folder} is read-only in the sandbox, since a name in it leads to a part of Arnés; list the folders in it that need writing`,
      ),
    ),
    ...(agent.network ? exposed : []).map((part) =>
      about('network', `\`sandbox_shell\` shares this machine's network, so it can reach ${part}`),
    ),
  ];
}
