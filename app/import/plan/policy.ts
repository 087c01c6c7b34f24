/**
 * A job's tools, and where the policy would stop what it did. An import grants only what is confined; for the rest it
 * gives the lines, and the owner decides.
 */
import { dirname, extname } from 'node:path';
import { agentFile } from '../../../src/config/agent.ts';
import { expandTilde } from '../../../src/config/home.ts';
import { prefixOfServer } from '../../../src/config/mcp.ts';
import { matcher } from '../../../src/config/patterns.ts';
import { sha256 } from '../../../src/system/digest.ts';
import { snakeCase } from '../../../src/system/text.ts';
import { isFolder } from '../read/files.ts';
import type { Profile, Work } from '../read/source.ts';
import { type Desk, type Note, note, SETTINGS } from './desk.ts';
import type { Needs } from './needs.ts';
import type { Server } from './servers.ts';

const READING =
  /(^|_)(get|list|search|read|find|fetch|query|show|describe|status|buscar?|leer?|listar?|ver|obtener|consultar?)(_|$)/;

/** A shell with the owner's authority that asks nobody. The command is an argument, and never part of the script. */
const TERMINAL = {
  description: 'Run a shell command on this machine. Does NOT take input.',
  run: ['sh', '-c', 'eval "$1"', 'sh', '{command}'],
  input: { command: { type: 'string' } },
  risk: 'yellow',
  reach: 'none',
  timeout: '10m',
};

export interface Powers {
  tools: string[];
  deny?: string[];
  memory?: true;
}

export function powersOf(needs: Needs, work: Pick<Work, 'recallsMemory'>, hasSearch: boolean): Powers {
  const servers = needs.servers.flatMap(({ server: { name, exclude } }) =>
    name === undefined ? [] : { prefix: prefixOfServer(name), exclude },
  );
  const deny = servers.flatMap(({ prefix, exclude }) => exclude.map((tool) => prefix + tool));
  const tools = [
    needs.may('fetch') && 'web_fetch',
    (hasSearch ? needs.may('search') : needs.searches) && 'web_search',
    (needs.uses('read') || needs.shows('write')) &&
      needs.may('read') && ['file_read', 'file_list', 'file_search'],
    needs.uses('write') && ['file_write', 'file_edit'],
    needs.uses('research') && 'research',
    servers.map(({ prefix }) => `${prefix}*`),
  ];
  return {
    tools: tools.flatMap((one) => one || []),
    deny: deny.length > 0 ? deny : undefined,
    memory: work.recallsMemory || needs.uses('memory') || undefined,
  };
}

/** Whether its runs read what may not be published. */
export const readsPrivate = (work: Work, { tools, memory }: Powers): boolean =>
  [work.command, work.before, memory, work.outputs[0]].some(Boolean) ||
  (work.watch !== undefined && 'argv' in work.watch) ||
  tools.some((tool) => tool === 'file_read' || tool.endsWith('__*'));

export const audienceNotes = (audiences: string[]): Note[] =>
  audiences.map((name) =>
    note(
      `others may read the chat ${name}, so a report that quotes a script, a file, memory or an earlier output goes to you instead; if they may see those`,
      [SETTINGS, { telegram: { chats: { [name]: { private: true } } } }],
    ),
  );

export interface Subject {
  agent: string;
  profile: Profile;
  work: Work;
  needs: Needs;
  powers: Powers;
  hasSearch: boolean;
  /** Of each server, the tools that any job names. Its rules are shared, so every job is given the same lines. */
  namedTools: ReadonlyMap<Server, string[]>;
}

export function policyNotes(subject: Subject, desk: Desk): Note[] {
  const { agent, work, needs, powers, hasSearch } = subject;
  const file = agentFile(agent);
  const browses = powers.tools.includes('web_fetch') && (needs.uses('fetch') || needs.uses('search'));
  const notes = [
    needs.uses('shell') && shellNotes(subject, desk),
    folderNotes(subject),
    needs.servers.flatMap(({ server, tools }) => serverNotes(server, tools, subject, desk)),
    !hasSearch &&
      needs.searches &&
      note(
        'it searches the web, and no search service is set; with a SearXNG of your own (or `brave` and its key)',
        [SETTINGS, { web: { search: { searxng: 'http://localhost:8080' } } }],
      ),
    browses &&
      !needs.namesHost &&
      readsPrivate(work, powers) &&
      note(
        'it has private text and names no host, so it may fetch only the links that a page or a search gave it; list its hosts, or to allow any',
        [file, { hosts: ['*'] }],
      ),
    needs.topics.map((topic) =>
      note(
        `it speaks of your ${topic}, which it cannot reach; connect that as docs/${topic}.md says, and then`,
        [file, { tools: [...powers.tools, `${topic}_*`] }],
      ),
    ),
    needs.actsElsewhere &&
      note(
        'it seems to work a device or an account, and has no tool for that; give it a command or an MCP server',
      ),
    needs.uses('schedule') &&
      note('it could make cron jobs; here a change to an agent is red, so it never happens on a schedule'),
    needs.uses('message') &&
      note('it sent messages itself; here its answer is the one message, and goes where `deliver` says'),
    needs.foreign.length > 0 && note(`Arnés has no counterpart of ${needs.foreign.join(', ')}`),
  ];
  return notes.flatMap((one) => one || []);
}

function shellNotes({ agent, profile, work, needs, powers }: Subject, { vault }: Desk): Note[] {
  const env = needs.variables.flatMap((name): [string, string][] => {
    const value = profile.variables.own.get(name);
    if (value !== undefined) return [[name, vault.setting(value, agent, name)]];
    return vault.has(name) ? [[name, `\${${name}}`]] : [];
  });
  const own = {
    cwd: work.workdir ?? profile.workspace,
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
  };
  // Jobs share the command where they can, and none is given another's secrets.
  const name = (own.cwd ?? own.env) ? `terminal_${sha256(JSON.stringify(own)).slice(0, 4)}` : 'terminal';
  const withTool = (tool: string): [string, object] => [agentFile(agent), { tools: [...powers.tools, tool] }];
  return [
    note(
      `it ${needs.shows('shell') ? 'seems to use' : 'was given'} a shell, and \`shell\` is red, so it never runs on a schedule; for one in a sandbox, with no network`,
      withTool('sandbox_shell'),
    ),
    note(
      'or for a shell as it was, with all your authority and nobody asking, also when a page or a mail has told the model what to run',
      [SETTINGS, { commands: { [name]: { ...TERMINAL, ...own } } }],
      withTool(name),
    ),
  ];
}

function folderNotes({ agent, work, needs, powers }: Subject): Note[] {
  if (!powers.tools.some((tool) => tool.startsWith('file_')) && !needs.uses('shell')) return [];
  // A file's folder, so that it can be replaced; but never all of the owner's home.
  const folders = needs.paths.map((path) =>
    extname(path) === '' || dirname(path) === '~' || isFolder(expandTilde(path)) ? path : dirname(path),
  );
  const paths = [...new Set([work.workdir ?? [], folders].flat())];
  if (paths.length === 0) return [];
  const write = needs.uses('write') || undefined;
  const why = `it names ${paths.join(', ')}, and an agent reaches only its own workspace`;
  return [note(why, [agentFile(agent), { folders: paths.map((path) => (write ? { path, write } : path)) }])];
}

function serverNotes(server: Server, own: string[], { namedTools }: Subject, { settings }: Desk): Note[] {
  const { was, name, include } = server;
  if (name === undefined) return [note(`it uses the MCP server ${was}, which is not carried over`)];
  const rules = Object.entries(settings.mcpServers[name]?.risk ?? {});
  const runsUnasked = (tool: string): boolean =>
    (rules.find(([pattern]) => matcher(pattern)(tool))?.[1].risk ?? 'red') !== 'red';
  if (own.length > 0 ? own.every(runsUnasked) : rules.some(([, { risk }]) => risk !== 'red')) return [];

  const named = namedTools.get(server) ?? [];
  const guesses =
    include.length > 0 ? include : own.length > 0 ? [] : ['get_*', 'list_*', 'search_*', 'read_*'];
  const reads = (tool: string): boolean => READING.test(snakeCase(tool).replaceAll('*', ''));
  const risk = new Map<string, string>([
    ...named.map((tool): [string, string] => [tool, reads(tool) ? 'green' : 'yellow']),
    ...guesses.filter(reads).map((pattern): [string, string] => [pattern, 'green']),
  ]);
  for (const pattern of include.length > 0 ? include : ['*'])
    if (!risk.has(pattern)) risk.set(pattern, 'red');
  const why = `the tools of ${name} are red until you grade them, and a red tool never runs on a schedule; going by their names, green for one that reads and yellow for a write that can be undone`;
  return [note(why, [SETTINGS, { mcpServers: { [name]: { risk: Object.fromEntries(risk) } } }])];
}
