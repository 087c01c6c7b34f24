/** The source's MCP servers. Neither runtime says what a tool can do, so each comes in red. */
import { join } from 'node:path';
import { MAX_TIMER_MS, SECOND } from '../../../src/config/duration.ts';
import { mcpSettings } from '../../../src/config/mcp.ts';
import { isFile } from '../read/files.ts';
import type { Loose } from '../read/loose.ts';
import type { Profile } from '../read/source.ts';
import { asDuration, type Desk, type Note, note, slug } from './desk.ts';

export interface Server {
  /** In the source. */
  was: string;
  /** Undefined if it is not carried over. */
  name?: string;
  include: string[];
  exclude: string[];
}

export function planServers(profile: Profile, desk: Desk): { servers: Server[]; notes: Note[] } {
  const { settings, ledger, draft, vault } = desk;
  const notes: Note[] = [];
  const servers = profile.servers.map(([key, given]): Server => {
    const was = given.text('name') ?? key;
    const filter = given.part(given.data.toolFilter ? 'toolFilter' : 'tools');
    const lists = { include: filter.list('include') ?? [], exclude: filter.list('exclude') ?? [] };
    const say = (what: string): number => notes.push(note(`The MCP server ${was} ${what}.`));
    const why = whyLeftOut(given, profile, desk);
    if (why !== undefined) {
      say(`is not carried over: ${why}`);
      return { was, ...lists };
    }
    const origin = `${profile.folder} ${was}`;
    const wanted = slug(
      was
        .normalize('NFD')
        .replace(/\p{M}/gu, '')
        .replace(/[^\w-]|_{2,}/g, '-')
        .replace(/^(?![a-z])/i, 'mcp-'),
      28,
    );
    const name = ledger.name('server', origin, wanted, (one) => one in settings.mcpServers);
    const isNew = !Object.hasOwn(settings.mcpServers, name) && !ledger.isDone(`server ${origin}`);
    const { entry, error } = draft.attempt(
      () => {
        const made = entryOf(given, name, lists.include, profile, desk);
        return { entry: made, error: mcpSettings.safeParse({ [name]: made }).error?.issues[0] };
      },
      (made) => isNew && !made.error,
    );
    if (error) {
      say(`is not carried over: ${error.path.slice(1).join('.')} ${error.message}`);
      return { was, ...lists };
    }
    if (isNew && ledger.isFirst(`server ${origin}`)) draft.set(['mcpServers', name], entry);
    const unset = Object.entries({ ...given.pairs('env'), ...given.pairs('headers') }).flatMap(
      ([field, value]) =>
        missingIn(value, profile, vault).map((variable) => `${field} (${variable} is not set)`),
    );
    const unread = [...given.unread(), ...unset];
    if (unread.length > 0) say(`comes without: ${unread.join(', ')}`);
    return { was, name: isNew || Object.hasOwn(settings.mcpServers, name) ? name : undefined, ...lists };
  });
  return { servers, notes };
}

const missingIn = (text: string, { variables }: Profile, vault: Desk['vault']): string[] =>
  variables.missingIn(text).filter((name) => !vault.isInHome(name));

function whyLeftOut(given: Loose, profile: Profile, { vault }: Desk): string | undefined {
  if (given.flag('enabled') === false || given.flag('disabled')) return 'it is switched off';
  if (given.text('transport', 'type') === 'sse') return 'Arnés does not speak the older SSE transport';
  if (given.text('auth') === 'oauth') return 'Arnés cannot sign in to it by OAuth';
  const needed = [
    given.text('command'),
    given.text('url'),
    given.text('cwd'),
    ...(given.words('args') ?? []),
  ];
  const [missing] = missingIn(needed.join(' '), profile, vault);
  return missing && `it needs ${missing}, which is not set`;
}

function entryOf(
  given: Loose,
  name: string,
  include: string[],
  profile: Profile,
  { vault, files }: Desk,
): object {
  const setting = (text: string | undefined, field?: string): string | undefined =>
    text && vault.expanded(text, profile.variables, name, field);
  const pairs = (key: string): object | undefined => {
    const set = Object.entries(given.pairs(key)).filter(
      ([, value]) => missingIn(value, profile, vault).length === 0,
    );
    return set.length > 0
      ? Object.fromEntries(set.map(([field, value]) => [field, setting(value, field)]))
      : undefined;
  };
  const duration = (seconds: string, ms: string): string | undefined => {
    const amount = given.amount(ms) ?? (given.amount(seconds) ?? 0) * SECOND;
    return amount >= 1 ? asDuration(Math.min(Math.round(amount), MAX_TIMER_MS)) : undefined;
  };
  const [command, url, args] = [given.text('command'), given.text('url'), given.words('args')];
  const cwd = given.text('cwd', 'workingDirectory');
  // Here a server starts in the home, where a file that it names by a relative path is not.
  const start = [profile.folder, profile.workspace ?? []]
    .flat()
    .find((folder) =>
      [command, ...(args ?? [])].some(
        (word) => word && /^[^/~-].*[./]/.test(word) && isFile(join(folder, word)),
      ),
    );
  vault.learnArguments(args ?? []);
  return {
    command: setting(command && (files.moved(command) ?? command)),
    args: args?.map((word) => setting(word.startsWith('/') ? (files.moved(word) ?? word) : word)),
    env: pairs('env'),
    cwd: setting(cwd?.includes('${') ? cwd : cwd ? files.resolve(cwd, profile.folder) : start),
    url: command ? undefined : setting(url, url?.includes('?') ? undefined : 'url'),
    headers: pairs('headers'),
    timeout: duration('timeout', 'requestTimeoutMs'),
    startTimeout: duration('connect_timeout', 'connectionTimeoutMs'),
    risk: Object.fromEntries((include.length > 0 ? include : ['*']).map((pattern) => [pattern, 'red'])),
  };
}
