/** What a sandbox sees of the machine. Everything keeps its real path. */
import { readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { isHarness } from '../files/harness.ts';
import { follow, isWithin, statsOf } from '../files/paths.ts';
import { areaOf, mayWrite, type Territory } from '../files/territory.ts';

export const PROGRAMS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const LOCAL_SETTINGS = '/usr/local/etc';

const HARMLESS = [
  ['alternatives', 'ld.so.cache', 'localtime', 'os-release', 'fonts', 'mime.types'],
  ['passwd', 'group', 'nsswitch.conf', 'protocols', 'services'],
  ['ssl/certs', 'ca-certificates', 'pki/ca-trust', 'pki/tls/certs'],
].flatMap((names) => names.map((name) => `/etc/${name}`));
const FOR_NETWORK = ['/etc/resolv.conf', '/etc/hosts'];

type Sight = 'write' | 'read' | 'none';

export interface Mounts {
  flags: string[];
  /** The real paths that are mounted as they are. */
  bound: string[];
}

const ancestry = (path: string): string[] => (path === '/' ? [path] : [...ancestry(dirname(path)), path]);

/** For a system's folder that is only a link into /usr. */
export const linkFlags = (path: string): string[] =>
  statsOf(path)?.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : [];

/** A link or a missing name cannot be held in place by a mount, so the folder around it becomes read-only. */
export const frozenFolders = (territory: Territory): string[] => [
  ...new Set(
    territory.harness.steps
      .filter((step) => statsOf(step)?.isSymbolicLink() !== false)
      .map((step) => dirname(step))
      .filter((folder) => statsOf(folder) && mayWrite(territory, folder)),
  ),
];

export function mountsOf(territory: Territory, network: boolean): Mounts {
  const { harness } = territory;
  const system = [...PROGRAMS, ...HARMLESS, ...(network ? FOR_NETWORK : [])];
  const frozen = frozenFolders(territory);
  const sightOf = (path: string): Sight => {
    const area = areaOf(territory, path);
    if (area && !(area.path === '/' && isWithin(path, '/tmp'))) {
      const isFrozen = frozen.some((folder) => isWithin(path, folder) && isWithin(folder, area.path));
      return mayWrite(territory, path) && !isFrozen ? 'write' : 'read';
    }
    const isClosed =
      isHarness(harness, path) || [harness.workspaces, LOCAL_SETTINGS].some((one) => isWithin(path, one));
    return !isClosed && system.some((one) => isWithin(path, one)) ? 'read' : 'none';
  };

  const borders = [...territory.areas.map(({ path }) => path), ...system, LOCAL_SETTINGS].filter(
    (path) => sightOf(path) !== sightOf(dirname(path)) && follow(path).real === path,
  );
  const points = new Set([...borders, ...harness.steps, ...harness.hidden, '/tmp'].flatMap(ancestry));
  const made = new Map<string, Sight>();
  const flags: string[] = [];
  const sealed = sightOf('/') === 'none' ? ['/'] : [];
  for (const path of [...points].toSorted((a, b) => a.length - b.length)) {
    const stats = statsOf(path);
    if (!stats || stats.isSymbolicLink() || ['/proc', '/dev'].some((own) => isWithin(path, own))) continue;
    const around =
      ancestry(path)
        .map((one) => made.get(one))
        .findLast(Boolean) ?? 'none';
    const sight = sightOf(path);
    // A mount point cannot be renamed, so within a writable folder each folder on the way is mounted onto itself.
    const isPinned = around === 'write';
    const isOwn = sight === 'none' && (path === '/tmp' || path === harness.root);
    if (sight === around && !isPinned && !isOwn) continue;
    made.set(path, sight);
    if (sight !== 'none') flags.push(sight === 'write' ? '--bind' : '--ro-bind', path, path);
    else if (stats.isDirectory()) flags.push('--tmpfs', path);
    else flags.push('--ro-bind', '/dev/null', path);
    if (sight === 'none' && stats.isDirectory() && path !== '/tmp') sealed.push(path);
  }

  for (const path of system.filter(
    (one) => sightOf(dirname(one)) === 'none' && statsOf(one)?.isSymbolicLink(),
  )) {
    const { real } = follow(path);
    if (sightOf(real) !== 'none') flags.push(...linkFlags(path));
    else if (statsOf(real)?.isFile() && !isHarness(harness, real)) flags.push('--ro-bind', real, path);
  }
  return {
    flags: [...flags, ...KERNEL_FLAGS, ...sealed.flatMap((path) => ['--remount-ro', path])],
    bound: [...made].flatMap(([path, sight]) => (sight === 'none' || path === '/' ? [] : [path])),
  };
}

/** Root needs no capability to write to /proc/sys, hence the read-only /proc. */
export const KERNEL_FLAGS = ['--dev', '/dev', '--proc', '/proc', '--remount-ro', '/proc'];
