/** The owner's setup, moved to a scratch home and disarmed. */
import type { Agent } from '../../src/config/agent.ts';
import type { Home } from '../../src/config/home.ts';
import { NO_JOB } from '../../src/config/job.ts';
import { type Locate, orThrow } from '../../src/config/problems.ts';
import { McpServers } from '../../src/connectors/mcp/servers.ts';
import { memoryConnector } from '../../src/connectors/memory/memory.ts';
import type { Model } from '../../src/models/model.ts';
import type { Clock } from '../../src/system/clock.ts';
import { builtInTool } from '../../src/tools/built-in.ts';
import type { Tool } from '../../src/tools/tool.ts';
import { fleetTools } from '../fleet-tools/fleet-tools.ts';
import type { Setup } from '../operations/fleet.ts';
import { type Answers, inert, isContained } from './inert.ts';

export interface ScratchOptions extends Answers {
  /** By name. The scratch fleet has no other model. */
  models: ReadonlyMap<string, Model>;
  /** Default: the setup's. */
  clock?: Clock;
  /** Changes each of the owner's agents, say to give it another model. Their files stay as they are. */
  agents?(this: void, agent: Agent): Agent;
}

const locate: Locate = (_path, message) => ({ file: 'arnes.yaml', message });

export function scratchSetup(owners: Setup, home: Home, options: ScratchOptions): Setup {
  const { models, clock = owners.clock, agents = (agent) => agent } = options;
  const { secrets, redact } = owners;
  const settings = { ...owners.settings, redis: undefined, mcpServers: {} };
  const env = { ...owners.env, ARNES_HOME: home.root, ARNES_REDIS_URL: undefined };
  const log = owners.log.child({}, { level: owners.log.isLevelEnabled('debug') ? 'debug' : 'error' });
  const place = { home, env, clock, log, settings, redact, keepSecret: () => () => {} };

  // The owner's copies of these are tied to the owner's fleet and clock.
  const { tools: ofFleet, lend } = fleetTools();
  const remade = [...ofFleet, ...memoryConnector(place).tools];
  const forScratch = (tool: Tool): Tool => {
    const builtIn = isContained(tool) && remade.find(({ name }) => name === tool.name);
    if (!builtIn) return tool;
    // The input is tied to nothing, and the caller may have changed it.
    return {
      ...orThrow(builtInTool(builtIn, settings.builtIns[tool.name] ?? {}, locate)),
      input: tool.input,
    };
  };
  const tools = new Map([...owners.tools].map(([name, tool]) => [name, inert(forScratch(tool), options)]));
  // With no servers in its settings it starts none. Their tools are those of their last lists.
  const mcp = new McpServers({ settings, secrets, locate, unset: [] }, place, tools);

  return {
    ...owners,
    home,
    env,
    clock,
    log,
    settings,
    tools,
    connectors: [],
    mcp,
    models,
    // A job's programs are the owner's own, and would act on the real machine.
    roster: owners.roster.revised((agent) => ({ ...agents(agent), job: NO_JOB })),
    unset: [],
    lend,
  };
}
