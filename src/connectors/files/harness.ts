/** Where the harness really lies on the disk. It is looked up for each call, since the owner may move its parts. */
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Home } from '../../config/home.ts';
import { tlsFilesOf } from '../../config/redis-tls.ts';
import { findProgram } from '../../system/programs.ts';
import { toolError } from '../../tools/tool.ts';
import type { ConnectorPlace } from '../connector.ts';
import { follow, isWithin, statsOf, type Trail } from './paths.ts';

const KERNEL = ['/proc', '/sys', '/dev'];
const MOST_ENTRIES = 50_000;

export type HarnessPlace = Pick<ConnectorPlace, 'home' | 'env' | 'settings'>;

/** All paths are real ones. */
export interface Harness {
  root: string;
  workspaces: string;
  /** Neither read nor written, like the root outside the workspaces. */
  hidden: string[];
  /** Never written. */
  code: string[];
  /** The files that the owner wrote. */
  files: string[];
  /** The names by which all of these are found. Whoever can change one can put something else in their place. */
  steps: string[];
}

/** What the owner writes in a home. */
export const ownersParts = (home: Home): string[] => [
  home.settings,
  home.secrets,
  home.agents,
  home.tools,
  home.skills,
  home.personas,
];

export function harnessOf({ home, env, settings }: HarnessPlace): Harness {
  const [root, workspaces] = [follow(home.root), follow(home.workspace)];
  const own = survey([...ownersParts(home), ...tlsFilesOf(home, settings.redisTls)], Infinity);
  const kept = survey([home.data, home.stop, join(home.root, 'node_modules')], 1);
  const socket = settings.redis?.startsWith('/') ? [settings.redis] : [];
  const sockets = [`/tmp/arnes-${process.getuid?.() ?? 0}`, ...socket].map(follow);
  const hidden = [...own.trails, ...kept.trails, ...sockets];
  const cache = join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'arnes');
  const programs = ['bwrap', 'redis-server', 'valkey-server'].flatMap(
    (name) => findProgram([name], env.PATH) ?? [],
  );
  const installed = [installation(), process.execPath, cache, ...programs].filter((path) => existsSync(path));
  // These run with no approval. They are not hidden, since one may be a link to a program of the system's.
  const scripts = survey([join(home.root, 'scripts')], 1).trails;
  const code = [...installed.map(follow), ...scripts];
  return {
    root: root.real,
    workspaces: workspaces.real,
    hidden: [...KERNEL, ...hidden.map(({ real }) => real)],
    code: code.map(({ real }) => real),
    files: own.files,
    steps: [...new Set([root, workspaces, ...hidden, ...code].flatMap(({ steps }) => steps))],
  };
}

export const isHarness = ({ root, workspaces, hidden }: Harness, path: string): boolean =>
  hidden.some((part) => isWithin(path, part)) || (isWithin(path, root) && !isWithin(path, workspaces));

/** A home may be kept inside a checkout of Arnés, and its workspaces are not code. */
export const isCode = ({ workspaces, code }: Harness, path: string): boolean =>
  code.some((part) => isWithin(path, part) && !(isWithin(workspaces, part) && isWithin(path, workspaces)));

/** These paths, and the links in them down to `depth` folders, each followed to its end. */
function survey(paths: string[], depth: number): { trails: Trail[]; files: string[] } {
  const trails = paths.map(follow);
  const files: string[] = [];
  const ahead = new Map(trails.map(({ real }) => [real, depth]));
  for (const [path, left] of ahead) {
    if (ahead.size > MOST_ENTRIES)
      throw toolError('failed', "the home's agents, tools and skills have too many files to be guarded");
    const stats = statsOf(path);
    if (stats?.isFile()) files.push(path);
    if (!stats?.isDirectory() || left === 0) continue;
    for (const entry of readdirSync(path, { withFileTypes: true })) {
      const trail = entry.isSymbolicLink() ? follow(join(path, entry.name)) : undefined;
      if (trail) trails.push(trail);
      const real = trail?.real ?? join(path, entry.name);
      const below = entry.name === '.git' ? 0 : entry.name === 'node_modules' ? 1 : left - 1;
      if (!ahead.has(real)) ahead.set(real, Math.min(below, left - 1));
    }
  }
  return { trails, files };
}

/** The package, or the `node_modules` that it shares with its dependencies. */
function installation(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (folder !== '/' && !existsSync(join(folder, 'package.json'))) folder = dirname(folder);
  return /^.*?\/node_modules(?=\/)/.exec(folder)?.[0] ?? folder;
}
