/** Which runs a worker with its own copy of the home leaves to the hub's machine. */
import type { Placement } from '../../queues/work.ts';
import type { Agent } from '../../src/config/agent.ts';
import { digestOfAgent } from '../../src/config/home-digests.ts';
import { hasStopFile } from '../../src/governance/brakes.ts';
import type { Setup } from '../operations/fleet.ts';

/** They use the hub's `data/` or `agents/`, which no setting can bring to another machine. */
const OF_THE_HUB = /^(attach_file|fleet_(runs|explain|save_agent))$/;

/** They use the workspace, or whatever else the machine has. */
const OF_A_MACHINE = /^(file_\w+|shell|sandbox_shell)$/;

export function whyOnHub(
  agent: Agent,
  { tools, settings }: Pick<Setup, 'tools' | 'settings'>,
): string | undefined {
  const builtIns = agent.tools.filter((name) => tools.get(name)?.isBuiltIn);
  const isSignedIn = settings.calendar?.account?.oauth !== undefined;
  const ofHub = builtIns.find(
    (name) => OF_THE_HUB.test(name) || (isSignedIn && name.startsWith('calendar_')),
  );
  if (ofHub) return `${ofHub} needs what only the hub's home has`;
  if (agent.runsOn !== undefined) return agent.runsOn === 'hub' ? 'it has `runsOn: hub`' : undefined;

  const { command, before, watch } = agent.job;
  const [local] = [
    ...(command || before || watch?.run ? ['the program that its file names'] : []),
    ...builtIns.filter((name) => OF_A_MACHINE.test(name)),
    ...agent.tools.filter((name) => Object.hasOwn(settings.commands, name)),
    ...agent.servers
      .filter((name) => settings.mcpServers[name]?.command)
      .map((name) => `the MCP server ${name}`),
    ...agent.verify.filter(({ command }) => command).map(() => 'a command in its `verify`'),
  ];
  return local && `${local} acts on the machine that it runs on; \`runsOn: any\` lets that be any`;
}

export function staysOnHub(name: string, setup: Setup): boolean {
  const agent = setup.roster.find(name);
  return typeof agent !== 'string' && whyOnHub(agent, setup) !== undefined;
}

export const placementOf = (setup: Setup, isCopy: () => boolean): Placement => ({
  isCopy,
  isForHub({ agent: name, file }) {
    const agent = setup.roster.find(name);
    // A difference is found within seconds, and this job may have come sooner.
    if (typeof agent === 'string' || (file !== undefined && file !== digestOfAgent(agent))) return true;
    return hasStopFile(setup.home) || whyOnHub(agent, setup) !== undefined;
  },
});
