/** The harness's own tools. They only read, and go through the executor like any other. */
import type { Agent } from '../../config/agent.ts';
import { SECOND } from '../../config/duration.ts';
import { orThrow } from '../../config/problems.ts';
import type { Aid, EventOf } from '../../journal/events.ts';
import { completeTool, type Registry, type Tool } from '../../tools/tool.ts';
import type { Execution } from '../execution.ts';
import type { AidDeclaration } from './aid.ts';
import { findTools } from './find-tools.ts';
import { readMore } from './read-more.ts';
import { useSkill } from './use-skill.ts';

const DECLARATIONS: Record<Aid, AidDeclaration> = {
  find_tools: findTools,
  read_more: readMore,
  use_skill: useSkill,
};

const TRAITS = {
  risk: 'green',
  timeout: 30 * SECOND,
  // What they give is the owner's writing, or was labelled when the run first had it.
  trusted: true,
  publishable: true,
  poll: false,
} as const;

const completed = new Map<Aid, Tool>();

function toolOf(aid: Aid): Tool {
  const { description, input } = DECLARATIONS[aid];
  const given = { ...TRAITS, name: aid, description, input };
  const tool =
    completed.get(aid) ??
    orThrow(completeTool(given, (_, message) => ({ file: aid, message }), { run: () => '' }));
  completed.set(aid, tool);
  return tool;
}

export type AidSpec = NonNullable<EventOf<'prepared'>['aids']>[number];

/** A tool of the owner's keeps its name, and the aid takes another. */
export function aidSpec(aid: Aid, registry: Registry): AidSpec {
  const { description, input } = toolOf(aid);
  let name: string = aid;
  while (registry.has(name)) name = `arnes_${name}`;
  return { aid, name, description, input: input.schema };
}

/** The aid that this run was given under that name. */
export function aidNamed(name: string, execution: Execution, agent: Agent): Tool | undefined {
  const aid = execution.lease.run.prepared?.aids?.find((spec) => spec.name === name)?.aid;
  if (!aid) return undefined;
  const run = (args: unknown) => DECLARATIONS[aid].run(args as Record<string, unknown>, execution, agent);
  return { ...toolOf(aid), name, run };
}
