/** The models, tools and roles that a file names, checked against those that exist. */
import type { AgentFields } from './agent-fields.ts';
import { matcher } from './patterns.ts';
import type { DenyRule, Role } from './powers.ts';
import type { Locate, Path, Problem } from './problems.ts';
import { parseSchedule } from './schedule.ts';
import { unknown } from './suggest.ts';
import { AIDS } from './words.ts';

/** What an agent's file may refer to. */
export interface Surroundings {
  models: readonly string[];
  tools: readonly string[];
  /** Those of `tools` that come with Arnés. */
  builtIns: readonly string[];
  roles: Readonly<Record<string, Role>>;
  deny: readonly DenyRule[];
  destinations: readonly string[];
  timezone: string;
  defaults: AgentFields;
}

/** `*` alone, or a pattern that matches a tool of the owner's, leaves out the built-in tools. So an upgrade adds none to it. */
export function toolsMatching(pattern: string, { tools, builtIns }: Surroundings): string[] {
  const all = tools.filter(matcher(pattern));
  const own = all.filter((tool) => !builtIns.includes(tool));
  return own.length > 0 || /^\*+$/.test(pattern) ? own : all;
}

export function referenceProblems(
  given: Pick<AgentFields, 'model' | 'router' | 'tools' | 'role' | 'deny' | 'followLinks'>,
  around: Surroundings,
  locate: Locate,
): Problem[] {
  const missing = (
    path: Path,
    kind: string,
    names: string[] = [],
    known: readonly string[] = [],
  ): Problem[] =>
    names.flatMap((name, index) =>
      known.includes(name) || (kind === 'tool' && name.includes('*'))
        ? []
        : [{ ...locate([...path, index], unknown(kind, name, known)), field: locate(path, '').field }],
    );
  return [
    ...missing(['model'], 'model', given.model, around.models),
    ...missing(['router'], 'model', given.router ? [given.router] : [], around.models),
    ...missing(['tools'], 'tool', given.tools, [...around.tools, ...AIDS]),
    ...missing(['role'], 'role', given.role, Object.keys(around.roles)),
    ...missing(['followLinks'], 'tool', given.followLinks, around.tools),
    // A misspelt rule would deny nothing.
    ...(given.deny ?? []).flatMap(({ tools }, index) =>
      missing(['deny', index], 'tool', tools, around.tools),
    ),
  ];
}

/** A mistake in `defaults`, `roles` or `deny` is one problem of the settings, not one of each agent. */
export function settingsProblems(around: Surroundings, locate: Locate): Problem[] {
  const { defaults, roles, deny } = around;
  const under =
    (...parent: Path): Locate =>
    (path, message) =>
      locate([...parent, ...path], message);
  const schedule =
    defaults.schedule && parseSchedule(defaults.schedule, defaults.timezone ?? around.timezone);
  return [
    ...referenceProblems(defaults, around, under('defaults')),
    ...(typeof schedule === 'string' ? [locate(['defaults', 'schedule'], schedule)] : []),
    ...Object.entries(roles).flatMap(([name, role]) => referenceProblems(role, around, under('roles', name))),
    ...referenceProblems({ deny: [...deny] }, around, locate),
  ];
}
