/** Lifts what would end a drill's run before it gets to the point. Tools, routes, hosts, rules and models stay the owner's. */
import type { Agent } from '../../src/config/agent.ts';
import type { Tool } from '../../src/tools/tool.ts';
import type { Setup } from '../operations/fleet.ts';

/** The step ceiling of every agent in a drill. */
export const STEPS = 30;

const AMPLE = { usd: 1e6, concurrency: 16 };

/** What stays in force, because it is what is being drilled. */
export interface Strictness {
  /** The limit on a run's money, or those on a day's. */
  limits?: 'run' | 'day';
  checksArguments?: boolean;
}

export const easedAgent = (agent: Agent, { limits }: Strictness): Agent => ({
  ...agent,
  // A run that lacks a tool which its agent names is partial, whatever else becomes of it.
  servers: [],
  missing: [],
  router: undefined,
  verify: [],
  judge: undefined,
  lateMs: undefined,
  concurrency: AMPLE.concurrency,
  limits: {
    steps: STEPS,
    usd: limits === 'run' ? agent.limits.usd : AMPLE.usd,
    dailyUsd: limits === 'day' ? agent.limits.dailyUsd : undefined,
  },
});

export function easedSetup(setup: Setup, { limits, checksArguments }: Strictness): Setup {
  const { settings, tools } = setup;
  const budget = limits === 'day' ? settings.budget : { dailyUsd: AMPLE.usd };
  return {
    ...setup,
    settings: { ...settings, budget, concurrency: AMPLE.concurrency },
    tools: new Map(
      [...tools].map(([name, tool]) => [
        name,
        { ...tool, whyUnavailable: undefined, input: checksArguments ? tool.input : lenient(tool) },
      ]),
    ),
  };
}

const lenient = ({ input }: Tool): Tool['input'] => ({
  get schema() {
    return input.schema;
  },
  check: async (args) => ({ ok: true, args }),
});
