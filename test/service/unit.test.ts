import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { originOf, unitText } from '../../app/service/unit.ts';
import { findProgram } from '../../src/system/programs.ts';
import { makeHome, scratchFolder } from '../support/home.ts';

const PLAIN = { role: 'hub', home: '/home/ana/.arnes', node: '/usr/bin/node', main: '/opt/arnes/main.js' };
const NAMES = ['mi casa', '100% ñandú %h', `it's "mine"`, 'a$HOME ${USER}', 'ends in \\', ' ; # '];

test('a path is one word, with no specifier and no variable in it', () => {
  const text = unitText({ ...PLAIN, home: '/srv/50% "a" $B\\', env: { PATH: '/o p/%t:$X' } });
  expect(text).toContain(
    String.raw`ExecStart=/usr/bin/node /opt/arnes/main.js start --home "/srv/50%% \"a\" $$B\\"`,
  );
  expect(text).toContain('Environment="PATH=/o p/%%t:$X"');
});

test('a line break in a path cannot add a setting', () => {
  expect(() => unitText({ ...PLAIN, home: '/a\nUser=root', env: {} })).toThrow(/control character/);
});

test("only a system unit names a user and the system's targets", () => {
  const [own, system] = [undefined, 'ana'].map((user) => unitText({ ...PLAIN, user, env: {} }));
  expect(own).not.toMatch(/^User=|network-online|multi-user/m);
  expect(own).toContain('WantedBy=default.target');
  expect(system).toMatch(/After=network-online.target.*\nUser=ana\n.*WantedBy=multi-user.target/s);
});

test.each(NAMES)('a unit for %j is known again', (name) => {
  const origin = { ...PLAIN, home: `/srv/${name}` };
  expect(originOf(unitText({ ...origin, env: {} }))).toEqual(origin);
});

describe.skipIf(!findProgram(['systemd-analyze'], process.env.PATH))("systemd's own parser", () => {
  test.each([
    ['user', undefined],
    ['system', 'root'],
  ])('has no remark on a %s unit, whatever the paths', (scope, user) => {
    const [root, units] = [scratchFolder(), makeHome()];
    const files = NAMES.map((name, index) => {
      const home = join(root, name);
      mkdirSync(home);
      symlinkSync(process.execPath, join(home, 'node'));
      const paths = { home, node: join(home, 'node'), main: join(home, 'main.js') };
      units.write(`a${index}.service`, unitText({ role: 'hub', ...paths, user, env: { PATH: home } }));
      return join(units.root, `a${index}.service`);
    });
    const { status, stderr } = spawnSync('systemd-analyze', ['verify', `--${scope}`, '--man=no', ...files], {
      env: { PATH: process.env.PATH, HOME: root, XDG_RUNTIME_DIR: root },
      encoding: 'utf8',
    });
    // It also remarks on the machine's own units.
    expect(stderr.split('\n').filter((line) => /\ba\d\.service/.test(line))).toEqual([]);
    expect(status, stderr).toBe(0);
  });
});
