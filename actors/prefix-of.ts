/** What stands at the head of each of a run's requests: the system prompt, the skills and the tools. */
import type { Agent } from '../src/config/agent.ts';
import { PREFIX_SHARES } from '../src/context/layout.ts';
import { skillList, systemPrompt } from '../src/context/prefix.ts';
import { SHOWN } from '../src/context/router.ts';
import { ownLimitOf } from '../src/context/window.ts';
import { aidSpec } from '../src/executor/aids/aids.ts';
import { specOf } from '../src/executor/execution.ts';
import { toolsOn } from '../src/governance/policy.ts';
import type { Draft } from '../src/journal/events.ts';
import { tokensOf, tokensOfTool } from '../src/models/tokens.ts';
import { sum } from '../src/system/numbers.ts';
import type { Means } from './scope.ts';

/** An agent with no tools can page its data only if that is over this share of some model's room, and so may be cut. */
const PAGED_DATA_SHARE = 0.25;

type Prefix = Pick<Draft<'prepared'>, 'system' | 'skills' | 'tools' | 'aids' | 'budgets' | 'polls'>;

export function prefixOf(
  agent: Agent,
  { route, data = '' }: Pick<Draft<'admitted'>, 'route' | 'data'>,
  { toolbox, models }: Pick<Means, 'toolbox' | 'models'>,
): Prefix {
  const { instructions: _, skills: skillsBudget, ...budgets } = agent.context;
  const rooms = agent.models.flatMap((name) => models.get(name) ?? []).map(ownLimitOf);
  const [room = Number.POSITIVE_INFINITY] = rooms;
  budgets.tools = Math.min(budgets.tools, Math.floor(room * PREFIX_SHARES.tools));

  const tools = toolsOn(route, agent, toolbox.tools);
  const specs = tools.length > SHOWN.most ? undefined : tools.map((tool) => specOf(tool, toolbox));
  const showsAll = specs && (specs.length <= SHOWN.least || sum(specs.map(tokensOfTool)) <= budgets.tools);
  const skills = toolbox.shelf.matching(agent.skills);
  const mayCutData = tokensOf(data) > Math.min(budgets.data ?? room, Math.min(...rooms) * PAGED_DATA_SHARE);
  const loader = aidSpec('use_skill', toolbox.tools);
  const skillsRoom = Math.min(skillsBudget, room * PREFIX_SHARES.skills);

  return {
    system: toolbox.redact(systemPrompt(agent.instructions, route)),
    skills: skills.length > 0 ? toolbox.redact(skillList(skills, loader.name, skillsRoom)) : undefined,
    tools: showsAll ? specs : [],
    // The pager is listed from the start, since adding it when a result is first cut would change the prefix.
    aids: [
      ...(showsAll ? [] : [aidSpec('find_tools', toolbox.tools)]),
      ...(tools.length + skills.length > 0 || mayCutData ? [aidSpec('read_more', toolbox.tools)] : []),
      ...(skills.length > 0 ? [loader] : []),
    ],
    budgets,
    polls: tools.filter(({ poll }) => poll).map(({ name, timeoutMs }) => ({ tool: name, forMs: timeoutMs })),
  };
}
