/** The models, tools and roles that a file names, checked against those that exist. */
import type { AgentFields } from './agent-fields.ts';
import { prefixOfServer } from './mcp.ts';
import { matcher } from './patterns.ts';
import type { DenyRule, Role } from './powers.ts';
import type { Locate, Path, Problem } from './problems.ts';
import { parseSchedule } from './schedule.ts';
import { closest, unknown } from './suggest.ts';
import { AIDS } from './words.ts';

/** What an agent's file may refer to. */
export interface Surroundings {
  models: readonly string[];
  /** A new list whenever an MCP server's tools change. */
  tools: readonly string[];
  /** The MCP servers. */
  servers?: readonly string[];
  /** Those of `tools` that come with Arnés. */
  builtIns: readonly string[];
  roles: Readonly<Record<string, Role>>;
  deny: readonly DenyRule[];
  destinations: readonly string[];
  /** The folder of the personas. */
  personas?: string;
  timezone: string;
  defaults: AgentFields;
}

/** `*` alone, or a pattern that matches a tool of the owner's, leaves out the built-in tools. So an upgrade adds none to it. */
export function toolsMatching(pattern: string, { tools, builtIns }: Surroundings): string[] {
  const all = tools.filter(matcher(pattern));
  const own = all.filter((tool) => !builtIns.includes(tool));
  return own.length > 0 || /^\*+$/.test(pattern) ? own : all;
}

/** A server may be down, or drop a tool, and that must kill no agent. So a name that begins as its tools' do is never an error. */
export const serverOf = (tool: string, { servers = [] }: Surroundings): string | undefined =>
  servers.find((server) => tool.startsWith(prefixOfServer(server)));

/** Whether it names a server's tools, and none that is known. */
export const isMissing = (pattern: string, around: Surroundings): boolean =>
  serverOf(pattern, around) !== undefined && toolsMatching(pattern, around).length === 0;

/** A server's tools may not be known yet, so a name such as `note__read` or `notes.read` is held against the servers' own. */
function serverHint(name: string, { servers = [] }: Surroundings): string {
  const [head = '', tool] = name.split('__');
  const meant =
    servers.find((server) => name.toLowerCase().includes(server.toLowerCase())) ??
    (tool === undefined ? undefined : closest(head, servers));
  return meant === undefined
    ? ''
    : ` (the tools of the MCP server ${meant} begin with ${prefixOfServer(meant)})`;
}

/** What is worth saying of a name or a pattern that gives no tool. */
export function whyIdle(pattern: string, around: Surroundings): string | undefined {
  if (toolsMatching(pattern, around).length > 0 || AIDS.some((aid) => aid === pattern)) return undefined;
  const server = serverOf(pattern, around);
  if (server === undefined) return `"${pattern}" matches no tool${serverHint(pattern, around)}`;
  const offered = around.tools.filter((tool) => serverOf(tool, around) === server);
  // What is wrong with a server that offers nothing is said once, of the server.
  if (offered.length === 0) return undefined;
  const renamed = offered.filter((tool) => tool.slice(0, -6) === `${pattern.replace(/[^\w-]/g, '_')}_`);
  return `the server lacks it, or no rule under \`mcpServers.${server}.risk\` admits it: ${unknown('tool', pattern, renamed.length > 0 ? renamed : offered)}`;
}

export function referenceProblems(
  given: Pick<
    AgentFields,
    'model' | 'router' | 'tools' | 'role' | 'deny' | 'followLinks' | 'verify' | 'judge'
  >,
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
      known.includes(name) || (kind === 'tool' && (name.includes('*') || serverOf(name, around)))
        ? []
        : [
            {
              ...locate(
                [...path, index],
                unknown(kind, name, known) + (kind === 'tool' ? serverHint(name, around) : ''),
              ),
              field: locate(path, '').field,
            },
          ],
    );
  return [
    ...missing(['model'], 'model', given.model, around.models),
    ...missing(['router'], 'model', given.router ? [given.router] : [], around.models),
    ...missing(['judge', 'model'], 'model', given.judge?.model, around.models),
    ...(given.verify ?? []).flatMap(({ model }, index) =>
      missing(['verify', index, 'model'], 'model', model, around.models),
    ),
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
