import { z } from 'zod';
import { lastLayoutOf } from '../../context/layout.ts';
import { toolsOn } from '../../governance/policy.ts';
import { matchTools } from '../../ranking/rank-tools.ts';
import { unmarked } from '../../security/marked-block.ts';
import { oneLine } from '../../system/text.ts';
import { Reading } from '../../tools/caller.ts';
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
    const shownNow = (): string[] => lastLayoutOf(lease.run).tools.map(({ name }) => name);
    const before = shownNow();
    const matches = matchTools(query, tools);
    const found = matches
      .filter((name) => !before.includes(name))
      .slice(0, MOST_FOUND)
      .flatMap((name) => tools.filter((tool) => tool.name === name))
      .map((tool) => specOf(tool, toolbox));
    if (found.length > 0) await lease.append({ type: 'found', tools: found });

    const after = shownNow();
    const lines = found.map(
      ({ name, description }) =>
        `${after.includes(name) ? 'Added' : "Too large to show in this model's window"}: ${name}. ${oneLine(unmarked(description), 160)}`,
    );
    const had = matches.slice(0, MOST_FOUND).filter((name) => before.includes(name) && after.includes(name));
    if (had.length > 0) lines.push(`You already have: ${had.join(', ')}.`);
    const others = oneLine(
      tools.flatMap(({ name }) => (after.includes(name) ? [] : name)).join(', '),
      NAMES_CHARS,
    );
    if (found.length === 0)
      lines.push(`No other tool matches.${others && ` Search by name for any of: ${others}`}`);
    const isForeign = tools.some(
      ({ name, trustedDescription }) => !trustedDescription && !before.includes(name) && after.includes(name),
    );
    return new Reading(lines.join('\n'), isForeign ? ['untrusted'] : []);
  },
});
