import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { Environment } from '../../config/home.ts';
import { unpackFromApt } from '../../system/apt.ts';
import { ifExists, messageOf, Obstacle } from '../../system/errors.ts';
import { findProgram } from '../../system/programs.ts';
import { oneLine } from '../../system/text.ts';

export interface ServerBinary {
  path: string;
  env: Record<string, string>;
}

const NAMES = ['redis-server', 'valkey-server'];

/** These hold the whole server, under the name of its checker, without the system service. */
const PACKAGES = ['redis-tools', 'valkey-tools'];

const INSTALL_COMMANDS = {
  'apt-get': 'sudo apt-get install redis-server',
  dnf: 'sudo dnf install valkey',
  pacman: 'sudo pacman -S valkey',
  apk: 'sudo apk add redis',
  zypper: 'sudo zypper install valkey',
  brew: 'brew install redis',
};

/** The machine's own server, else the one fetched before, else a newly fetched one. */
export async function obtainServer(env: Environment, say: (message: string) => void): Promise<ServerBinary> {
  const installed = findProgram(NAMES, env.PATH);
  if (installed)
    return { path: installed, env: env.LD_LIBRARY_PATH ? { LD_LIBRARY_PATH: env.LD_LIBRARY_PATH } : {} };

  const folder = resolve(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'arnes', 'redis');
  const cached = unpackedServer(folder);
  if (cached) return cached;
  if (!findProgram(['apt-get'], env.PATH))
    throw cannotObtain(env, 'fetching one takes apt, which this system lacks');

  say(`No redis-server or valkey-server is installed. Fetching one with apt, without root, into ${folder}`);
  try {
    return await fetchInto(folder, env);
  } catch (error) {
    throw cannotObtain(env, `fetching one failed: ${oneLine(messageOf(error), 300)}`);
  }
}

async function fetchInto(folder: string, env: Environment): Promise<ServerBinary> {
  mkdirSync(dirname(folder), { recursive: true });
  const work = mkdtempSync(`${folder}-`);
  try {
    const { root, chosen } = await unpackFromApt(PACKAGES, work, env);
    const server = join(root, 'usr/bin', chosen.replace('tools', 'server'));
    if (!existsSync(server)) symlinkSync(chosen.replace('tools', 'check-rdb'), server);
    // Another process may have finished the same job meanwhile. A copy that no longer runs is replaced.
    if (!unpackedServer(folder)) {
      rmSync(folder, { recursive: true, force: true });
      renameSync(root, folder);
    }
  } catch (error) {
    if (!unpackedServer(folder)) throw error;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
  const server = unpackedServer(folder);
  if (!server) throw new Error('the fetched server does not run');
  return server;
}

function unpackedServer(root: string): ServerBinary | undefined {
  const path = findProgram(NAMES, join(root, 'usr/bin'));
  if (!path) return undefined;
  const libraries = ['usr/lib', 'lib'].flatMap((lib) =>
    (ifExists(() => readdirSync(join(root, lib))) ?? []).map((architecture) => join(root, lib, architecture)),
  );
  const env = { LD_LIBRARY_PATH: libraries.join(delimiter) };
  return spawnSync(path, ['--version'], { env }).status === 0 ? { path, env } : undefined;
}

function cannotObtain(env: Environment, why: string): Obstacle {
  const found = Object.entries(INSTALL_COMMANDS).find(([manager]) => findProgram([manager], env.PATH));
  const usual = existsSync('/etc/debian_version') ? INSTALL_COMMANDS['apt-get'] : INSTALL_COMMANDS.brew;
  return new Obstacle(
    `Arnés needs redis-server or valkey-server, and ${why}.\nInstall it with:\n\n  ${found?.[1] ?? usual}\n\n` +
      'or name an existing server with `redis:` in arnes.yaml.',
  );
}
