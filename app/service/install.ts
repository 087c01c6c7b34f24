/** Puts a unit in place and starts it, or stops it and takes it away. No unit is touched that Arnés did not write for this home. */
import { chmodSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MINUTE, SECOND } from '../../src/config/duration.ts';
import { codeOf, ifExists, Obstacle, UsageError } from '../../src/system/errors.ts';
import { askProgram } from './ask-program.ts';
import { type Manager, systemctl, typed, unitsIn } from './manager.ts';
import { type Origin, RESTART_SECONDS, type Unit, unitText } from './unit.ts';

/** Over the unit's own limits for a stop and a start together. */
const PATIENCE_MS = 12 * MINUTE;
const QUICK_MS = 30 * SECOND;

export interface Installed {
  unit: string;
  file: string;
  started: boolean;
  /** What is left for the owner to do. */
  warnings: string[];
}

export function unitName(role: Origin['role'], given = role === 'hub' ? 'arnes' : 'arnes-worker'): string {
  const name = given.replace(/\.service$/, '');
  if (/^\w[\w.-]{0,99}$/.test(name)) return `${name}.service`;
  throw new UsageError("A unit's name has up to 100 ASCII letters, digits, dots, dashes and underscores.");
}

export const isSameHome = (one: string, other: string): boolean =>
  (ifExists(() => realpathSync(one)) ?? one) === (ifExists(() => realpathSync(other)) ?? other);

export async function install(
  manager: Manager,
  unit: string,
  planned: Unit,
  start: boolean,
): Promise<Installed> {
  const file = join(manager.folder, unit);
  const text = unitText(planned);
  const present = ownUnit(manager, unit, planned.home);
  if (present && present.role !== planned.role)
    throw new Obstacle(`${file} runs this home's ${present.role}. Give this one another name, with --name.`);
  changing(manager, () => {
    mkdirSync(manager.folder, { recursive: true });
    writeFileSync(`${file}.new`, text, { flush: true });
    chmodSync(`${file}.new`, 0o644);
    renameSync(`${file}.new`, file);
  });
  if (!start) return { unit, file, started: false, warnings: [] };

  for (const args of [['daemon-reload'], ['enable', unit]]) {
    const { ok, said } = await systemctl(manager, args, QUICK_MS);
    if (!ok) throw new Obstacle(`Wrote ${file}, but systemd did not take it: ${said}\n${waysOut(manager)}`);
  }
  const warnings = manager.scope === 'user' ? await linger(manager) : [];
  // Unlike `start`, this also brings a unit that was running to the new file.
  const { ok, said } = await systemctl(manager, ['restart', unit], PATIENCE_MS);
  if (ok) return { unit, file, started: true, warnings };
  throw new Obstacle(
    [
      `${unit} is installed, but did not start: ${said}`,
      `systemd tries again every ${RESTART_SECONDS} seconds, so if \`arnes start\` is running in a terminal, stop that.`,
      `Otherwise \`arnes doctor\` or \`${typed(manager, 'journalctl', `-u ${unit} -n 20`)}\` says why.`,
      ...warnings,
    ].join('\n'),
  );
}

/** Gives the file that it removed, if there was one. The home stays as it is. */
export async function uninstall(manager: Manager, unit: string, home: string): Promise<string | undefined> {
  if (!ownUnit(manager, unit, home)) return undefined;
  const file = join(manager.folder, unit);
  const { ok, said } = await systemctl(manager, ['disable', '--now', unit], PATIENCE_MS);
  // Without its file, a unit that still runs would be hard to find.
  if (!ok)
    throw new Obstacle(
      `${unit} was not stopped, so its file stays: ${said}\nIf it was never started, remove ${file} yourself.`,
    );
  changing(manager, () => rmSync(file));
  await systemctl(manager, ['daemon-reload'], QUICK_MS);
  return file;
}

/** Undefined if the name is free. A unit whose home is gone, as after a move, may be taken over. */
function ownUnit(manager: Manager, unit: string, home: string): Origin | undefined {
  const file = join(manager.folder, unit);
  if (!lstatSync(file, { throwIfNoEntry: false })) return undefined;
  const origin = unitsIn(manager).find((one) => one.unit === unit);
  if (!origin)
    throw new Obstacle(`Arnés did not write ${file}, and left it alone. Name another unit with --name.`);
  if (!isSameHome(origin.home, home) && lstatSync(origin.home, { throwIfNoEntry: false }))
    throw new Obstacle(
      `${file} is for the home at ${origin.home}, and was left alone. Name that home with --home, or another unit with --name.`,
    );
  return origin;
}

function changing({ folder, scope }: Manager, change: () => void): void {
  try {
    change();
  } catch (error) {
    if (scope === 'user' || codeOf(error) !== 'EACCES') throw error;
    throw new Obstacle(`Only root may change ${folder}. Run this with sudo, and name the home with --home.`);
  }
}

/** A user's units run only while that user is logged in, unless the user lingers. */
async function linger({ env }: Manager): Promise<string[]> {
  const uid = String(process.getuid?.());
  const { ok } = await askProgram(['loginctl', '--no-ask-password', 'enable-linger', uid], env, QUICK_MS);
  return ok || (await lingers(env, QUICK_MS))
    ? []
    : [`It stops when you log out, and does not start at boot. ${LINGER}`];
}

export const LINGER = 'Run `sudo loginctl enable-linger $USER`.';

export async function lingers(env: Manager['env'], ms: number): Promise<boolean> {
  const args = ['show-user', String(process.getuid?.()), '--property=Linger', '--value'];
  return (await askProgram(['loginctl', ...args], env, ms)).said === 'yes';
}

const waysOut = ({ scope }: Manager): string =>
  (scope === 'user' ? 'A user unit needs a real login, not su or sudo; or use --system. ' : '') +
  'Without systemd, have your own supervisor run `arnes start`.';
