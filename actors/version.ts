/** What a run records of its agent, so that its quality can be told apart from that of the agent's earlier selves. */
import type { Agent } from '../src/config/agent.ts';
import type { Toolbox } from '../src/executor/execution.ts';
import { VERSION_PARTS, type Version } from '../src/journal/events.ts';
import type { Model } from '../src/models/model.ts';
import { sha256 } from '../src/system/digest.ts';
import type { Tool } from '../src/tools/tool.ts';

const digest = (value: unknown, length = 6): string => sha256(JSON.stringify(value)).slice(0, length);

const toolDigests = new WeakMap<Tool, string>();

/** A built-in tool's schema is left out, as it is made only for a run that is shown it. */
function digestOfTool(tool: Tool): string {
  const { name, description, risk, isBuiltIn } = tool;
  const known = toolDigests.get(tool) ?? digest([name, description, risk, isBuiltIn || tool.input.schema]);
  toolDigests.set(tool, known);
  return known;
}

/** It changes with what shapes an answer, and not with when the agent runs or where it reports. */
export function versionOf(
  agent: Agent,
  { tools, shelf }: Pick<Toolbox, 'tools' | 'shelf'>,
  models: ReadonlyMap<string, Model>,
): Version {
  const makeOf = (name: string): unknown[] => {
    const { id, maxOutput, window, extraBody } = models.get(name) ?? {};
    return [id, maxOutput, window?.tokens, extraBody];
  };
  const { dailyUsd: _, ...limits } = agent.limits;
  const makeup: Record<(typeof VERSION_PARTS)[number], unknown> = {
    instructions: [agent.instructions, agent.task],
    models: [agent.models.map(makeOf), agent.router && makeOf(agent.router)],
    tools: agent.tools.flatMap((name) => tools.get(name) ?? []).map(digestOfTool),
    skills: shelf.matching(agent.skills).map(({ name, description, body }) => [name, description, body]),
    settings: [limits, agent.context, agent.memory, agent.verify],
  };
  const parts = VERSION_PARTS.map((part) => digest(makeup[part]));
  return { id: digest(parts, 8), parts };
}
