import { type Agent, agentFile } from '../../src/config/agent.ts';
import { ConfigError } from '../../src/config/problems.ts';
import { Obstacle } from '../../src/system/errors.ts';
import { requireModelAgent } from '../operations/agents.ts';
import type { Setup } from '../operations/fleet.ts';

/** The agent as its file stands now, with the tools of its MCP servers. A server is started only if it has never listed them. */
export async function agentToRehearse(setup: Setup, name: string, signal: AbortSignal): Promise<Agent> {
  const { roster, mcp, unset } = setup;
  const { servers } = requireModelAgent(roster, name);
  // A hub goes on with the last good version, but that is not the one which the owner wants tried.
  const problems = roster.all().find((entry) => entry.name === name.normalize())?.problems ?? [];
  if (problems.length > 0) throw new ConfigError(problems);
  const [unlisted] = await mcp.ready(servers, signal);
  if (unlisted)
    throw new Obstacle(
      `${agentFile(name)} has tools of the MCP server ${unlisted}, which cannot list them; \`arnes check\` says why.`,
    );

  // No tool runs, so only the models need their keys.
  const keys = unset.filter(({ field }) => field?.startsWith('models.'));
  if (keys.length > 0) throw new ConfigError(keys);
  return requireModelAgent(roster, name);
}
