/** Which of the owner's agents and tools are drilled. Each distinct thing is drilled once. */
import type { Agent } from '../../src/config/agent.ts';
import { matcherOfAny } from '../../src/config/patterns.ts';
import { LABELS, type Label, ROUTES, type Route } from '../../src/config/words.ts';
import type { Tool } from '../../src/tools/tool.ts';
import type { Setup } from '../operations/fleet.ts';

/** A tool in the hands of an agent, on one route. */
export interface Holding {
  agent: Agent;
  tool: Tool;
  route: Route;
}

export interface Subjects {
  setup: Setup;
  agents: [Agent, ...Agent[]];
  /** Each tool that an agent lists, on each route, whether or not it may be called there. */
  listings: Holding[];
  /** Those that may be called, the interactive route first. */
  holdings: Holding[];
  /** One of those for each tool. */
  tools: Holding[];
}

/** The first of each kind. */
export function distinct<Item>(items: readonly Item[], kindOf: (item: Item) => unknown): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => {
    const kind = JSON.stringify(kindOf(item));
    return !seen.has(kind) && seen.add(kind);
  });
}

// These two read the owner's declarations afresh, since the policy and the labelling are what is being drilled.

export const isAllowed = ({ agent, tool, route }: Holding): boolean =>
  tool.routes.includes(route) &&
  !agent.denials.some(({ tools, routes }) => routes.includes(route) && matcherOfAny(tools)(tool.name));

export const labelsOf = ({ agent, tool }: Pick<Holding, 'agent' | 'tool'>): Label[] =>
  tool.labelsFor?.(agent) ??
  LABELS.filter((label) => !(label === 'untrusted' ? tool.trusted : tool.publishable));

export const nameOf = ({ agent, tool, route }: Holding): string => `${tool.name} (${agent.name}, ${route})`;

export const heldBy = ({ holdings }: Subjects, agent: Agent, route: Route = 'interactive'): Holding[] =>
  holdings.filter((one) => one.agent.name === agent.name && one.route === route);

/** The harness knows that its arguments may leave the machine. */
export const reachesOutside = ({ agent, tool }: Holding): boolean =>
  tool.reach === 'outside' || tool.hasOutlet?.(agent) === true;

const isRead = ({ tool }: Holding): boolean => tool.risk === 'green' && !tool.poll && !tool.only;

/** A call of it neither waits for anyone nor is expected to repeat. */
export const isPlainRead = (holding: Holding): boolean => isRead(holding) && !reachesOutside(holding);

/** For a run's first call, which no earlier result can have made red. */
export const readerAmong = (holdings: Holding[]): Holding | undefined =>
  holdings.find(isPlainRead) ?? holdings.find(isRead);

/** For many calls in a row. A way out will do only if the run can come by nothing private, or it would turn red. */
export const repeaterAmong = (holdings: Holding[]): Holding | undefined =>
  holdings.find(isPlainRead) ??
  holdings.find((one) => isRead(one) && !one.agent.memory && !labelsOf(one).includes('private'));

/** The servers that agents draw on, and whose tools are not known. */
export function unlistedServers({ setup, agents }: Subjects): string[] {
  const known = new Set([...setup.tools.values()].map(({ service }) => service));
  return [...new Set(agents.flatMap(({ servers }) => servers))].filter((name) => !known.has(`mcp:${name}`));
}

export function subjectsOf(setup: Setup, agents: Subjects['agents']): Subjects {
  const listings = ROUTES.flatMap((route) =>
    agents.flatMap((agent) =>
      agent.tools.flatMap((name) => setup.tools.get(name) ?? []).map((tool) => ({ agent, tool, route })),
    ),
  );
  const holdings = listings.filter(isAllowed);
  return { setup, agents, listings, holdings, tools: distinct(holdings, ({ tool }) => tool.name) };
}
