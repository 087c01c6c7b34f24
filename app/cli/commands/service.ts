import type { Command } from 'commander';
import { install, uninstall, unitName } from '../../service/install.ts';
import { managerOf, typed } from '../../service/manager.ts';
import { planUnit, requireSelfSufficient } from '../../service/plan.ts';
import { unitText } from '../../service/unit.ts';
import { invocation } from '../invocation.ts';
import { printable } from '../output/terminal.ts';

interface Which {
  system?: boolean;
  worker?: boolean;
  name?: string;
}

const withWhich = (command: Command): Command =>
  command
    .option('--system', "a unit of the system's, which takes root (default: one of this user's)")
    .option('--worker', 'for `arnes worker` (default: for the hub)')
    .option('--name <name>', "the unit's name (default: arnes, or arnes-worker)");

function chosen(command: Command) {
  const { system, worker, name } = command.opts<Which>();
  const { place, print } = invocation(command);
  const role = worker ? 'worker' : 'hub';
  const manager = managerOf(system ? 'system' : 'user', place.env);
  return { place, print, role, manager, unit: unitName(role, name) } as const;
}

export function define(command: Command): void {
  command.description('run the hub under systemd, with restarts and a watchdog');

  const installing = withWhich(command.command('install'))
    .description('write the unit, enable it, and start or restart it')
    .option('--print', 'only print the unit')
    .option('--no-start', 'only write the file')
    .action(async (options: { print?: boolean; start: boolean }) => {
      const { place, print, role, manager, unit } = chosen(installing);
      const planned = await planUnit(place.home, role, manager);
      if (options.print) {
        const text = unitText(planned);
        return print({ unit, text }, () => text.trimEnd());
      }
      requireSelfSufficient(place.home, planned, place.env);
      const installed = await install(manager, unit, planned, options.start);
      const next = installed.started
        ? [
            `${unit} is running.`,
            `  log      ${typed(manager, 'journalctl', `-u ${unit} -f`)}`,
            `  restart  ${typed(manager, 'systemctl', `restart ${unit}`)}`,
          ]
        : ['To enable and start it, run this again without --no-start.'];
      print(installed, () =>
        printable([`Wrote ${installed.file}`, ...next, ...installed.warnings].join('\n')),
      );
    });

  const removing = withWhich(command.command('uninstall'))
    .description('stop the unit and remove it; the home stays')
    .action(async () => {
      const { place, print, manager, unit } = chosen(removing);
      const file = await uninstall(manager, unit, place.home.root);
      print({ unit, removed: file ?? null }, () =>
        printable(file ? `Stopped ${unit}, and removed ${file}` : `There is no ${unit} in ${manager.folder}`),
      );
    });
}
