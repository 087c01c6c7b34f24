/** What is allowed in an agent's file, and unlikely to do what its writer meant. */
import type { AgentFields } from './agent-fields.ts';
import { serversWithin } from './mcp.ts';
import type { Denial } from './powers.ts';
import type { Locate, Problem } from './problems.ts';
import { isMissing, type Surroundings, toolsMatching, whyIdle } from './references.ts';
import { MEMORY_TOOLS } from './words.ts';

interface Read {
  /** Its fields, over the defaults. */
  given: AgentFields;
  powers: Record<'servers' | 'missing' | 'followLinks', string[]> & { denials: Denial[] };
  frontMatter: string;
}

export function agentWarnings(
  { given, powers, frontMatter }: Read,
  around: Surroundings,
  locate: Locate,
): Problem[] {
  const patterns = given.tools ?? [];
  const idlePatterns = patterns.flatMap((pattern, index) => {
    const why = whyIdle(pattern, around);
    return why === undefined ? [] : [locate(['tools', index], why)];
  });
  const isOfMemory = (tool: string): boolean => MEMORY_TOOLS.includes(tool) && around.builtIns.includes(tool);
  const forgetful = patterns.flatMap((pattern, index) =>
    !given.memory && pattern.startsWith('memory') && toolsMatching(pattern, around).some(isOfMemory)
      ? [locate(['tools', index], 'the memory tools come only with `memory: true`')]
      : [],
  );
  const deadEnds = (given.deliver ?? []).flatMap((name, index) =>
    around.destinations.some((known) => known === name)
      ? []
      : [
          locate(
            ['deliver', index],
            `is not set up, so nothing is sent there; the destinations are: ${around.destinations.join(', ')}`,
          ),
        ],
  );
  const cutTask = /^task: +[^"'|>\s][^#\n]* #\S/m.test(frontMatter)
    ? [locate(['task'], 'YAML reads from the # on as a comment; put the task in quotes to keep it')]
    : [];
  // Elsewhere a misspelt name is an error, which that of a server's tool cannot be.
  const misspelt = (key: string, effect: string, names: string[]): Problem[] =>
    names.flatMap((one) => {
      const isItsOwn = serversWithin([one], powers.servers).length > 0;
      const why = isItsOwn && isMissing(one, around) && whyIdle(one, around);
      return why ? [locate([key], `${effect}, as ${why}`)] : [];
    });
  const ofServers = [
    ...misspelt(
      'role',
      'a name in its role gives no tool',
      powers.missing.filter((one) => !patterns.includes(one)),
    ),
    ...misspelt('followLinks', 'a name has no effect', powers.followLinks),
    ...powers.denials.flatMap(({ tools, where }) =>
      misspelt('deny', `a name under ${where} denies nothing`, tools),
    ),
  ];
  return [...idlePatterns, ...ofServers, ...forgetful, ...deadEnds, ...cutTask];
}
