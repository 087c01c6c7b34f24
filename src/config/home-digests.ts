/** Digests of all that decides what a run may do and spend, by the name under which the owner knows each part. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { sha256 } from '../system/digest.ts';
import { remembered } from '../system/remembered.ts';
import { isRecord } from '../system/text.ts';
import { type Agent, agentFile } from './agent.ts';
import { MINUTE } from './duration.ts';
import type { Home } from './home.ts';
import type { Roster } from './roster.ts';
import type { Settings } from './settings.ts';
import type { Shelf } from './shelf.ts';
import { readTextFile, stampOf } from './text-file.ts';
import { parseYaml } from './yaml.ts';

export type Digests = Record<string, string>;

/** Each machine has its own, or only the hub uses them. */
const OWN_SETTINGS = [
  'redis',
  'redisTls',
  'concurrency',
  'http',
  'webhooks',
  'retention',
  'heartbeatUrl',
  'language',
];

/** These are taken as they turn out, since `.env` or the machine may decide them. The rest may hold secrets, and are taken as written. */
const LIMITS = ['timezone', 'budget', 'defaults', 'roles', 'deny', 'builtIns', 'approvals', 'owner'] as const;

const MOST_DEPTH = 6;
const PASSED_OVER = /^\.|^(node_modules|__pycache__)$/;

const digest = (content: string | Buffer): string => sha256(content).slice(0, 12);

/** To be called as the home is loaded. Comments and layout in arnes.yaml do not count. */
export function loadedDigests(home: Home, settings: Settings): Digests {
  const source = readTextFile(home.settings, 'arnes.yaml');
  const yaml = source.ok ? parseYaml(source.value, 'arnes.yaml') : source;
  const written = yaml.ok && isRecord(yaml.value.data) ? yaml.value.data : {};
  const shared = [
    ...Object.entries(written).filter(([key]) => !OWN_SETTINGS.includes(key)),
    ...LIMITS.map((key) => [key, settings[key]] as const),
    ['models', [written.models, Object.values(settings.models).map(({ price }) => price)]] as const,
  ];
  const code = filesUnder(home.tools).filter((path) => /\.[mc]?[jt]s$/.test(path));
  const digests: Digests = {};
  for (const [key, value] of shared)
    digests[`\`${key}\` in arnes.yaml`] = digest(JSON.stringify(value ?? null));
  for (const path of code) digests[relative(home.root, path)] = digestOfFile(path);
  return digests;
}

export const digestOfAgent = remembered((agent: Agent): string => digest(agent.source + agent.persona));

/** Gives a function for the agents and skills as they stand. An agent with a bad edit counts as the version that runs. */
export function liveDigests({
  home,
  roster,
  shelf,
}: {
  home: Home;
  roster: Roster;
  shelf: Shelf;
}): () => Digests {
  let skills = new Map<string, { seen: string; stamps: string; digest: string }>();
  const ofSkill = (file: string) => {
    // A skill may bring hundreds of files, so they are looked at when its SKILL.md changes, and else once a minute.
    const [before, seen] = [skills.get(file), `${stampOf(file)} ${Math.floor(performance.now() / MINUTE)}`];
    if (before?.seen === seen) return before;
    const paths = filesUnder(dirname(file));
    const stamps = paths.map(stampOf).join();
    if (before?.stamps === stamps) return { ...before, seen };
    const parts = paths.map((path) => `${relative(dirname(file), path)} ${digestOfFile(path)}`);
    return { seen, stamps, digest: digest(parts.join()) };
  };
  return () => {
    skills = new Map(shelf.files().map((file) => [file, ofSkill(file)]));
    const digests: Digests = {};
    for (const { name, agent } of roster.all()) if (agent) digests[agentFile(name)] = digestOfAgent(agent);
    for (const [file, skill] of skills) digests[relative(home.root, dirname(file))] = skill.digest;
    return digests;
  };
}

/** The names of what one has and the other lacks, or has otherwise. */
export const differing = (ours: Digests, theirs: Digests): string[] =>
  Object.keys({ ...ours, ...theirs })
    .filter((name) => ours[name] !== theirs[name])
    .toSorted();

function filesUnder(path: string, depth = 0): string[] {
  try {
    if (statSync(path).isFile()) return [path];
    return (depth < MOST_DEPTH ? readdirSync(path) : [])
      .filter((name) => !PASSED_OVER.test(name))
      .toSorted()
      .flatMap((name) => filesUnder(join(path, name), depth + 1));
  } catch {
    return [];
  }
}

function digestOfFile(path: string): string {
  try {
    return digest(readFileSync(path));
  } catch {
    return 'unreadable';
  }
}
