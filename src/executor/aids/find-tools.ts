import { z } from 'zod';
import { lastLayoutOf } from '../../context/layout.ts';
import { toolsOn } from '../../governance/policy.ts';
import { matchTools } from '../../ranking/rank-tools.ts';
import { oneLine } from '../../system/text.ts';
import { specOf } from '../execution.ts';
import { defineAid } from './aid.ts';

const MOST_FOUND = 6;

/** If nothing matches, the model gets this many characters of names to choose from. */
const NAMES_CHARS = 6000;

export const findTools = defineAid({
  description:
    'You are shown only some of your tools. Before you say that you cannot do something, search for more with this. Those that it finds can be called from your next step on.',
  input: z.object({ query: z.string().max(1000).describe('What you need to do, or the names of tools') }),
  async run({ query }, { lease, toolbox }, agent) {
    const tools = toolsOn(lease.run.admitted.route, agent, toolbox.tools);
    const shown = new Set(lastLayoutOf(lease.run).tools.map(({ name }) => name));
    const matches = matchTools(query, tools);
    const had = matches.slice(0, MOST_FOUND).filter((name) => shown.has(name));
    const found = matches
      .filter((name) => !shown.has(name))
      .slice(0, MOST_FOUND)
      .flatMap((name) => tools.filter((tool) => tool.name === name))
      .map((tool) => specOf(tool, toolbox));
    if (found.length > 0) await lease.append({ type: 'found', tools: found });

    const others = tools.map(({ name }) => name).filter((name) => !shown.has(name));
    return [
      had.length > 0 && `You already have: ${had.join(', ')}.`,
      found.length > 0
        ? `Added:\n${found.map(({ name, description }) => `- ${name}: ${oneLine(description, 160)}`).join('\n')}`
        : `No other tool matches. ${others.length > 0 ? `Search by name for any of: ${oneLine(others.join(', '), NAMES_CHARS)}` : 'You are shown them all.'}`,
    ]
      .filter(Boolean)
      .join('\n');
  },
});
