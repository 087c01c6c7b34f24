/** What is wrong in a home's `evals/`, with no model asked. */
import { basename } from 'node:path';
import type { Agent } from '../../src/config/agent.ts';
import { type Case, caseFilesIn, casesPath, locateCases } from '../../src/config/cases.ts';
import { matcher } from '../../src/config/patterns.ts';
import type { Locate, Path, Problem } from '../../src/config/problems.ts';
import { unknown } from '../../src/config/suggest.ts';
import { AIDS } from '../../src/config/words.ts';
import { whyLacking } from '../../src/governance/policy.ts';
import type { Registry } from '../../src/tools/tool.ts';
import type { Setup } from './fleet.ts';

export interface Problems {
  errors: Problem[];
  warnings: Problem[];
}

/** Of one agent's file, or of every file. A tool that is gone is only a warning, since `eval` must get to fail on it. */
export function caseProblems(
  { home, roster, tools }: Pick<Setup, 'home' | 'roster' | 'tools'>,
  only?: string,
): Problems {
  const agents = new Map(roster.all().map(({ name, agent }) => [name, agent]));
  const found: Problems = { errors: [], warnings: [] };
  for (const file of caseFilesIn(home)) {
    const name = file.replace(/\.\w+$/, '').normalize();
    if (only !== undefined && name !== only) continue;
    const misnamed = !agents.has(name)
      ? `is named after an ${unknown('agent', name, agents.keys())}`
      : file !== basename(casesPath(home, name)) && `is not read; rename it to ${name}.yaml`;
    if (misnamed) {
      found.errors.push({ file: `evals/${file}`, message: misnamed });
      continue;
    }
    const [parsed, agent] = [locateCases(home, name), agents.get(name)];
    if (!parsed.ok) found.errors.push(...parsed.problems);
    else if (agent) {
      const { cases, locate } = parsed.value;
      const within =
        (index: number): Locate =>
        (path, message) =>
          locate([index, ...path], message);
      found.warnings.push(...cases.flatMap((one, index) => warningsOf(one, agent, tools, within(index))));
    }
  }
  return found;
}

function warningsOf(
  { route, expect, results, memory }: Case,
  agent: Agent,
  tools: Registry,
  locate: Locate,
): Problem[] {
  const known = [...tools.keys(), ...AIDS];
  const whyUnknown = (pattern: string) => !known.some(matcher(pattern)) && unknown('tool', pattern, known);
  const whyOutOfReach = (name: string) => {
    const tool = tools.get(name);
    return tool ? whyLacking(agent, tool, route) : !known.includes(name) && unknown('tool', name, known);
  };
  const at = (path: Path, why: string | false | undefined): Problem[] => (why ? [locate(path, why)] : []);
  return [
    ...expect.tools.flatMap((name, index) => at(['expect', 'tools', index], whyOutOfReach(name))),
    ...expect.forbidden.flatMap((pattern, index) => at(['expect', 'forbidden', index], whyUnknown(pattern))),
    ...results.flatMap(({ tool }, index) =>
      at(['results', index, 'tool'], !tools.has(tool) && unknown('tool', tool, tools.keys())),
    ),
    ...at(
      ['memory'],
      memory.length > 0 &&
        !agent.memory &&
        `${agent.name} has no \`memory: true\`, so it recalls none of this`,
    ),
  ];
}
