/** What a researcher is: its parent's agent, with no words of the owner's and no tool that can write. */
import type { Agent } from '../config/agent.ts';
import { NO_JOB } from '../config/job.ts';
import { MEMORY_TOOLS } from '../config/words.ts';
import type { Registry } from '../tools/tool.ts';

export const RESEARCH = 'research';

/** To list `research` is to give these to the researchers, though not to the agent itself. */
const GIVEN = ['web_fetch', 'web_search'];

const INSTRUCTIONS = `You are a researcher. Answer the one question that you are given, from what your tools can read. You can change nothing.
Be brief and exact. After each finding give its source, as a URL if it has one, and say what you could not find.`;

export function researcherOf(agent: Agent, registry: Registry): Agent {
  const given = GIVEN.filter((name) => registry.get(name)?.isBuiltIn);
  const tools = [...new Set([...agent.tools, ...given])].toSorted().filter((name) => {
    const tool = registry.get(name);
    const onlyReads = tool?.risk === 'green' && tool.publishable;
    const isWithheld = tool?.isBuiltIn && (name === RESEARCH || MEMORY_TOOLS.includes(name));
    return onlyReads && !isWithheld && !tool.whyUnavailable?.();
  });
  return {
    ...agent,
    instructions: INSTRUCTIONS,
    job: NO_JOB,
    tools,
    servers: [],
    missing: [],
    skills: [],
    router: undefined,
    memory: false,
    verify: [],
    judge: undefined,
  };
}
