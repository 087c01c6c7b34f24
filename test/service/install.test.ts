import { existsSync, rmSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { install, uninstall, unitName } from '../../app/service/install.ts';
import { managerOf } from '../../app/service/manager.ts';
import { planUnit, requireSelfSufficient } from '../../app/service/plan.ts';
import { cliOf } from '../support/cli.ts';
import { makeHome, scratchFolder } from '../support/home.ts';
import { standIns } from './stand-ins.ts';

const UNIT = 'arnes.service';

async function planned(scripts, files) {
  const [systemd, home] = [standIns(scripts), makeHome(files)];
  const manager = managerOf('user', systemd.env);
  return { systemd, home, manager, unit: await planUnit(home, 'hub', manager) };
}

test('a unit is printed, installed with no secret in it, and removed', async () => {
  const systemd = standIns();
  const home = makeHome({ '.env': 'KEY=from-the-env-file' }, join(scratchFolder(), 'mi casa'));
  const { arnes, json } = cliOf(home, { ...systemd.env, OTHER_TOKEN: 'from-the-shell' });

  const { stdout } = await arnes('service', 'install', '--print');
  expect(stdout).toContain(`dist/app/cli/main.js start --home "${home.root}"`);
  expect(stdout).not.toMatch(/from-the/);
  expect([systemd.asked(), existsSync(systemd.units.root)]).toEqual([[], false]);

  expect(await json('service', 'install')).toMatchObject({ unit: UNIT, started: true, warnings: [] });
  expect(systemd.units.read(UNIT)).toBe(stdout);
  expect(await json('service', 'uninstall')).toEqual({ unit: UNIT, removed: join(systemd.units.root, UNIT) });
  expect(systemd.asked().map((line) => line.replace(' --no-ask-password', ''))).toEqual([
    'systemctl --user daemon-reload',
    `systemctl --user enable ${UNIT}`,
    `loginctl enable-linger ${process.getuid()}`,
    `systemctl --user restart ${UNIT}`,
    `systemctl --user disable --now ${UNIT}`,
    'systemctl --user daemon-reload',
  ]);
  expect([systemd.units.read(UNIT), home.read('.env')]).toEqual(['', 'KEY=from-the-env-file']);
});

test("a system unit runs as the home's owner, and its PATH outlasts npx", async () => {
  const env = { PATH: `/clone/node_modules/.bin:.:/opt/mine:${process.env.PATH}` };
  const unit = await planUnit(makeHome(), 'worker', managerOf('system', env));
  expect(unit.user).toBe(userInfo().username);
  expect(unit.env.PATH).toMatch(/^\/opt\/mine:/);
});

test("a home that leans on the shell's variables is refused, with their names", async () => {
  const { home, unit } = await planned({}, { 'arnes.yaml': 'models: { m: { provider: deepseek } }' });
  expect(() => requireSelfSufficient(home, unit, { DEEPSEEK_API_KEY: 'k' })).toThrow(
    /DEEPSEEK_API_KEY is not set/,
  );
  home.write('.env', 'DEEPSEEK_API_KEY=k');
  expect(() => requireSelfSufficient(home, unit, {})).not.toThrow();
  expect(() => requireSelfSufficient(home, unit, { ARNES_REDIS_URL: 'redis://a' })).toThrow(/Set `redis:`/);
});

test("a unit that is not Arnés's, another home's or another role's is left alone", async () => {
  const { systemd, home, manager, unit } = await planned();
  systemd.units.write('mine.service', '[Service]\n');
  await expect(install(manager, 'mine.service', unit, true)).rejects.toThrow(/did not write/);
  await expect(uninstall(manager, 'mine.service', home.root)).rejects.toThrow(/did not write/);

  await install(manager, UNIT, unit, false);
  const moved = { ...unit, home: scratchFolder() };
  await expect(install(manager, UNIT, moved, true)).rejects.toThrow(`is for the home at ${home.root}`);
  await expect(install(manager, UNIT, { ...unit, role: 'worker' }, true)).rejects.toThrow(/this home's hub/);
  expect([systemd.asked(), systemd.units.read('mine.service')]).toEqual([[], '[Service]\n']);

  rmSync(home.root, { recursive: true });
  await install(manager, UNIT, moved, false);
  expect(systemd.units.read(UNIT)).toContain(`--home ${moved.home}`);
});

test('what systemd refuses is said, with the way out', async () => {
  const { systemd, home, manager, unit } = await planned({ loginctl: 'exit 1' });
  expect((await install(manager, UNIT, unit, true)).warnings).toEqual([
    expect.stringContaining('enable-linger'),
  ]);

  systemd.set({ systemctl: '[ "$3" != restart ] || { echo "Job failed." >&2; exit 1; }' });
  await expect(install(manager, UNIT, unit, true)).rejects.toThrow(
    /did not start: Job failed.*journalctl --user/s,
  );

  systemd.set({ systemctl: 'echo "Failed to connect to bus" >&2; exit 1' });
  await expect(install(manager, UNIT, unit, true)).rejects.toThrow(/connect to bus.*--system/s);
  await expect(uninstall(manager, UNIT, home.root)).rejects.toThrow(/was not stopped/);
  expect(systemd.units.read(UNIT)).toContain('ExecStart=');
});

test.each(['../x', '-x', 'a b', '', 'a@b'])('%j is no name for a unit', (name) => {
  expect(() => unitName('hub', name)).toThrow(/A unit's name/);
});
