/** What `check` says of settings that are valid, and that do not do what their owner is likely to think. */
import { join, relative, resolve } from 'node:path';
import { agentFile } from '../../src/config/agent.ts';
import { expandTilde } from '../../src/config/home.ts';
import { misnamedFiles } from '../../src/config/misnamed.ts';
import { matcher } from '../../src/config/patterns.ts';
import type { Problem } from '../../src/config/problems.ts';
import { Named } from '../../src/security/named.ts';
import { readTraceSettings } from '../../src/telemetry/trace-settings.ts';
import type { Setup } from './fleet.ts';

export const settingsWarnings = (setup: Setup): Problem[] => [
  ...misnamedFiles(setup.home),
  ...homeWarnings(setup),
  ...idleDenials(setup),
  ...idleHosts(setup),
  ...hiddenAddresses(setup),
  ...absentAgent(setup),
  ...unfilledKeys(setup),
  ...traceWarnings(setup),
];

/** A shell, or Windows, would fill these in. */
const unfilledKeys = ({ settings }: Pick<Setup, 'settings'>): Problem[] =>
  Object.entries(settings.models)
    .filter(([, { apiKey = '' }]) => /^(\$[A-Z_]\w*|%\w+%)$/.test(apiKey))
    .map(([name]) => ({
      file: 'arnes.yaml',
      field: `models.${name}.apiKey`,
      message: 'is sent as it stands; a value from .env is written ${NAME}, with its braces',
    }));

function traceWarnings({ secrets, home }: Pick<Setup, 'secrets' | 'home'>): Problem[] {
  const read = readTraceSettings(secrets, home);
  return read.ok
    ? []
    : read.problems.map((one) => ({ ...one, message: `${one.message}. No traces are exported` }));
}

/** A command runs with the owner's authority, so one that is pointed at the home can read its secrets and change its rules. */
function homeWarnings({ home, settings }: Pick<Setup, 'home' | 'settings'>): Problem[] {
  const holdsHome = (path: string, from: string): boolean =>
    !relative(resolve(from, expandTilde(path)), home.root).startsWith('..');
  return Object.entries(settings.commands).flatMap(([name, { run, cwd, env }]) => {
    // A placeholder may stand for anything below the folder that comes before it.
    const paths = [...run.slice(1), ...Object.values(env)].flatMap(
      (text) => /(?:^|=)((?:[~/]|\.\.)[^{]*)/.exec(text)?.[1] ?? [],
    );
    const folder = cwd === undefined ? join(home.workspace, 'agent') : resolve(home.root, expandTilde(cwd));
    const path = holdsHome('.', folder) ? cwd : paths.find((one) => holdsHome(one, folder));
    const message = `is given ${path}, which holds the home, and it runs with your authority: it could read .env, or change these settings`;
    return path === undefined ? [] : [{ file: 'arnes.yaml', field: `commands.${name}`, message }];
  });
}

function idleDenials({ settings, roster, tools }: Pick<Setup, 'settings' | 'roster' | 'tools'>): Problem[] {
  const entries = roster.all();
  const isIdle = (pattern: string, names: string[]): boolean => !names.some(matcher(pattern.normalize()));
  const { deny, defaults, roles } = settings;
  const rules = [...deny, ...(defaults.deny ?? []), ...Object.values(roles).flatMap((role) => role.deny)];
  const messages = [
    ...rules
      .flatMap(({ agents = [] }) => agents)
      .filter((pattern) =>
        isIdle(
          pattern,
          entries.map(({ name }) => name),
        ),
      )
      .map((pattern) => `a rule in arnes.yaml is for "${pattern}", which matches no agent`),
    ...entries
      .flatMap(({ agent }) => agent?.denials ?? [])
      .flatMap(({ tools: patterns, where }) =>
        patterns
          .filter((pattern) => isIdle(pattern, [...tools.keys()]))
          .map((pattern) => `${where} has "${pattern}", which matches no tool`),
      ),
  ];
  return [...new Set(messages)].map((message) => ({ file: 'arnes.yaml', field: 'deny', message }));
}

/** An entry such as `*:443` or `nas:99999` has the form of a host, and matches none, not even one made after it. */
function idleHosts({ settings, roster }: Pick<Setup, 'settings' | 'roster'>): Problem[] {
  const idle = (file: string, field: string, hosts: string[] = []): Problem[] =>
    hosts
      .filter((entry) => !new Named([entry], []).covers(entry.replace('*', 'any')))
      .map((entry) => ({
        file,
        field,
        message: `"${entry}" matches no host, so it allows nothing; write example.com:443, "*.example.com", or "*" alone for every host`,
      }));
  const lists = [
    ['defaults', settings.defaults.hosts ?? []] as const,
    ...Object.entries(settings.roles).map(([name, { hosts }]) => [`roles.${name}`, hosts] as const),
  ];
  const shared = new Set(lists.flatMap(([, hosts]) => hosts));
  return [
    ...lists.flatMap(([where, hosts]) => idle('arnes.yaml', `${where}.hosts`, hosts)),
    ...roster.all().flatMap(({ name, agent }) =>
      idle(
        agentFile(name),
        'hosts',
        agent?.hosts.filter((one) => !shared.has(one)),
      ),
    ),
  ];
}

function hiddenAddresses({ settings, redact }: Pick<Setup, 'settings' | 'redact'>): Problem[] {
  const message = 'one of them is also in .env, which makes it a secret, so no call may name it';
  const isHidden = settings.owner.addresses.some((address) => redact(address) !== address);
  return isHidden ? [{ file: 'arnes.yaml', field: 'owner.addresses', message }] : [];
}

function absentAgent({ settings, roster }: Pick<Setup, 'settings' | 'roster'>): Problem[] {
  const found = settings.telegram?.agent === undefined ? undefined : roster.find(settings.telegram.agent);
  return typeof found === 'string' ? [{ file: 'arnes.yaml', field: 'telegram.agent', message: found }] : [];
}
