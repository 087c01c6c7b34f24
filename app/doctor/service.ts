/** The systemd units that `arnes service install` wrote for this home. */
import { existsSync } from 'node:fs';
import type { Place } from '../operations/fleet.ts';
import { isSameHome, LINGER, lingers } from '../service/install.ts';
import { type Manager, managerOf, systemctl, typed, unitsIn } from '../service/manager.ts';
import type { Origin } from '../service/unit.ts';
import { ok, type Probe, problem, skipped, type Verdict, warning } from './finding.ts';

const REINSTALL = 'Run `arnes service install` again, with the same options.';

export const serviceProbes = ({ home, env }: Place, ms: number): Probe[] =>
  [managerOf('user', env), managerOf('system', env)].flatMap((manager) =>
    unitsIn(manager)
      .filter((one) => isSameHome(one.home, home.root))
      .map(
        (one): Probe => ({
          area: 'service',
          subject: one.unit,
          remedy: REINSTALL,
          ask: () => ofUnit(manager, one, ms / 2),
        }),
      ),
  );

async function ofUnit(
  manager: Manager,
  { unit, node, main }: Origin & { unit: string },
  ms: number,
): Promise<Verdict[]> {
  // It goes on running after an upgrade of Node, and fails at the next boot.
  const gone = [node, main].find((path) => !existsSync(path));
  if (gone) return [problem(`It runs ${gone}, which is no longer there.`, REINSTALL)];

  const [shown, outlastsLogin] = await Promise.all([
    systemctl(manager, ['show', unit, '--property=ActiveState,SubState,UnitFileState'], ms),
    manager.scope === 'system' || lingers(manager.env, ms),
  ]);
  const read = (name: string): string | undefined => new RegExp(`^${name}=(.*)$`, 'm').exec(shown.said)?.[1];
  if (!shown.ok || !read('ActiveState')) return [skipped(`systemd did not say how it stands: ${shown.said}`)];
  const run = (verb: string): string => `Run \`${typed(manager, 'systemctl', `${verb} ${unit}`)}\`.`;
  const isFailing = read('ActiveState') === 'failed' || read('SubState')?.startsWith('auto-restart');
  const state = isFailing
    ? problem(
        'It has failed, or keeps failing to start.',
        `\`${typed(manager, 'journalctl', `-u ${unit} -n 20`)}\` says why.`,
      )
    : read('ActiveState') === 'inactive'
      ? warning('It is stopped.', run('start'))
      : ok(`It is ${read('ActiveState')}.`);
  return [
    state,
    ...(read('UnitFileState') === 'enabled' ? [] : [warning('It does not start at boot.', run('enable'))]),
    ...(outlastsLogin ? [] : [warning('It stops when you log out.', LINGER)]),
  ];
}
