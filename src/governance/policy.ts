/** Who may call what. Every function here is pure; the executor asks at the moment of each call. */
import { type Agent, agentFile } from '../config/agent.ts';
import { RISKS, type Risk, type Route } from '../config/words.ts';
import type { Assessment } from '../tools/declaration.ts';
import type { Registry, Tool } from '../tools/tool.ts';

type Holder = Pick<Agent, 'name' | 'tools'>;

/** Why the agent lacks this tool on this route, with the line that would give it; undefined if it has it. */
export function whyLacking(agent: Holder, tool: Tool, route: Route): string | undefined {
  if (!agent.tools.includes(tool.name)) {
    return `${agent.name} does not have ${tool.name}; add it to \`tools\` in ${agentFile(agent.name)}`;
  }
  if (tool.routes.includes(route)) return undefined;
  if (tool.risk === 'red' && route === 'scheduled')
    return `${tool.name} is red, and a red tool never runs on a schedule`;
  return `${tool.name} may not be called on the ${route} route; add "${route}" to its \`routes\``;
}

/** The tools that a run is shown, sorted by name. */
export const toolsOn = (route: Route, agent: Holder, registry: Registry): Tool[] =>
  agent.tools
    .flatMap((name) => registry.get(name) ?? [])
    .filter((tool) => whyLacking(agent, tool, route) === undefined);

export interface Grade {
  risk: Risk;
  /** What made it red. */
  because: string;
}

export interface Findings {
  /** `failed` if the tool's `assess` threw, hung or answered nonsense. */
  assessment: Assessment | 'failed';
  /** An earlier call of this tool, in this run, has an unknown outcome. */
  afterUnknown: boolean;
}

export function grade(tool: Tool, { assessment, afterUnknown }: Findings): Grade {
  if (tool.risk === 'red') return { risk: 'red', because: `${tool.name} is red` };
  if (afterUnknown)
    return {
      risk: 'red',
      because: `an earlier call of ${tool.name} has an unknown outcome, so it is red now`,
    };
  if (assessment === 'failed')
    return { risk: 'red', because: 'the risk of this call could not be assessed, so it is red' };
  const assessed = assessment.reach === 'public' ? 'red' : (assessment.risk ?? 'green');
  const risk = RISKS.indexOf(assessed) > RISKS.indexOf(tool.risk) ? assessed : tool.risk;
  return { risk, because: `these arguments make ${tool.name} ${risk}` };
}

/** Why a call of this grade may not run; undefined if it may. */
export function whyDenied({ risk, because }: Grade, route: Route): string | undefined {
  if (risk !== 'red') return undefined;
  return route === 'scheduled'
    ? `${because}, and a red call never runs on a schedule`
    : `${because}; a red call needs the owner's approval, which this version cannot ask for`;
}
