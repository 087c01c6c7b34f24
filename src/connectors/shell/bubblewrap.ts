/** Finds bubblewrap, and builds the command line that confines a command with it. */
import { spawnSync } from 'node:child_process';
import { lstatSync } from 'node:fs';
import { findProgram } from '../../system/programs.ts';
import { oneLine } from '../../system/text.ts';
import { atEntry } from '../files/disk.ts';
import { statsOf } from '../files/paths.ts';
import { KERNEL_FLAGS, linkFlags, type Mounts, PROGRAMS } from './mounts.ts';
import { hasFilter, seccompFilter } from './seccomp.ts';

const PROBE_MS = 10_000;
const INSTALL = 'Install bubblewrap 0.8 or later, as with `sudo apt-get install bubblewrap`';

/** Bubblewrap is started with this too, since the command can read the environment of its first process. */
export const SANDBOX_ENV = {
  PATH: '/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin',
  HOME: '/tmp',
  LANG: 'C.UTF-8',
};

const CONFINEMENT = [
  ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
  // In a namespace of its own making, a command could rename the folders that mounts hold in place.
  '--disable-userns',
  ['--cap-drop', 'ALL'],
  ['--seccomp', '3'],
  '--new-session',
  '--die-with-parent',
].flat();

/** Bubblewrap takes its filter only from a descriptor. */
const LAUNCH = 'filter=$1; shift; printf "$filter" | "$@" 3<&0 </dev/null';

/** Bubblewrap mounts by name, and a name can be swapped meanwhile. So what it has mounted is checked from within. */
const VERIFY = `command=$1 expected=$2; shift 2
[ "$(/usr/bin/env stat -c %d:%i -- "$@" 2>&1)" = "$expected" ] || { echo 'A folder was replaced as the sandbox started, so nothing was run.' >&2; exit 125; }
exec /bin/sh -c -- "$command"`;

const identityOf = (path: string): string =>
  atEntry(path, (entry) => {
    const { dev, ino } = lstatSync(entry, { bigint: true });
    return `${BigInt.asUintN(64, dev)}:${BigInt.asUintN(64, ino)}`;
  });

export interface Sandbox {
  program: string;
  mounts: Mounts;
  cwd: string;
  network: boolean;
}

export function confined(command: string, { program, mounts, cwd, network }: Sandbox): string[] {
  const filter = [...seccompFilter()].map((byte) => `\\${byte.toString(8)}`).join('');
  const expected = mounts.bound.map(identityOf).join('\n');
  return [
    ['/bin/sh', '-c', LAUNCH, 'sh', filter, program, ...CONFINEMENT],
    network ? [] : ['--unshare-net'],
    [...mounts.flags, '--chdir', cwd],
    ['/bin/sh', '-c', VERIFY, 'sh', command, expected, ...mounts.bound],
  ].flat();
}

export type Probed = { program: string; why?: undefined } | { why: string };

export function probe(searchPath: string | undefined): Probed {
  if (process.platform !== 'linux' || !hasFilter(process.arch))
    return { why: 'the sandbox needs Linux on x86-64 or Arm' };
  const program = findProgram(['bwrap'], searchPath);
  if (!program) return { why: `bubblewrap (bwrap) is not on the PATH. ${INSTALL}.` };

  const bound = PROGRAMS.filter((path) => statsOf(path)?.isDirectory());
  const flags = [
    ...bound.flatMap((path) => ['--ro-bind', path, path]),
    ...PROGRAMS.flatMap(linkFlags),
    ...KERNEL_FLAGS,
  ];
  const [shell = '', ...args] = confined('true', {
    program,
    mounts: { flags, bound },
    cwd: '/',
    network: false,
  });
  const { status, stderr, error } = spawnSync(shell, args, {
    env: SANDBOX_ENV,
    encoding: 'utf8',
    timeout: PROBE_MS,
  });
  if (status === 0) return { program };
  const said = oneLine(error?.message ?? stderr, 300);
  return {
    why: `bubblewrap cannot make a sandbox here (${said}). ${INSTALL}, and allow it user namespaces.`,
  };
}
