/** systemd's own programs, which need no running systemd: the machine's, or else those of its apt sources. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/system/programs.ts';
import { rootOf } from './debian.ts';

const UNPACKED = rootOf('systemd');

const foldersOf = (...paths) => paths.map((path) => join(UNPACKED, path)).filter((path) => existsSync(path));

/** The command line of one of them. An unpacked one is told where its libraries and the stock units are. */
export function systemdProgram(name, scope = 'system') {
  const installed = findProgram([name], process.env.PATH);
  if (installed) return [installed];
  const libraries = foldersOf('lib', 'usr/lib')
    .flatMap((lib) => readdirSync(lib).map((folder) => join(lib, folder)))
    .flatMap((folder) => [folder, join(folder, 'systemd')]);
  return [
    'env',
    `LD_LIBRARY_PATH=${libraries.join(':')}`,
    `SYSTEMD_UNIT_PATH=${foldersOf(`lib/systemd/${scope}`, `usr/lib/systemd/${scope}`).join(':')}:`,
    findProgram([name], foldersOf('bin', 'usr/bin').join(':')) ?? name,
  ];
}

export function whyNoSystemd() {
  for (const name of ['systemd-analyze', 'systemd-notify']) {
    const [program, ...args] = systemdProgram(name);
    const { status, stderr, error } = spawnSync(program, [...args, '--version'], { encoding: 'utf8' });
    if (status !== 0) return `${name} cannot run: ${error?.message ?? stderr.trim()}`;
  }
  return findProgram(['perl'], process.env.PATH) ? undefined : 'perl is not installed';
}

export const SYSTEMD = { name: 'systemd', suites: 'the service', whyNot: whyNoSystemd };
