import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeHome } from '../../support/home.ts';
import { desk, SECRET, WS } from '../files/desk.ts';

test('shell is red, runs in the workspace, and inherits no secret', async () => {
  const { call, refusal, tool, disk, warnings } = await desk('', {}, { env: { TOKEN: SECRET, TZ: 'UTC' } });
  expect(tool('shell').risk).toBe('red');
  expect(await call('shell', { command: 'pwd; echo "$TZ [$TOKEN] [$KEY]"' })).toBe(
    `${disk.root}/${WS}\nUTC [] []\n`,
  );
  expect(await refusal('shell', { command: 'echo no >&2; exit 3' })).toBe(
    'failed: /bin/sh exited with code 3\nstderr:\nno\n',
  );
  expect(warnings(['shell'])).toEqual([
    'tools: `shell` runs with your authority, so a command that you approve can reach the home and its secrets',
  ]);
});

const INSTALL = 'Install bubblewrap 0.8 or later, as with `sudo apt-get install bubblewrap`';

test.each([
  ['is missing', 'other', `bubblewrap (bwrap) is not on the PATH. ${INSTALL}.`],
  [
    'cannot make namespaces',
    'bwrap',
    `bubblewrap cannot make a sandbox here (bwrap: No permissions). ${INSTALL}, and allow it user namespaces.`,
  ],
])('where bubblewrap %s, the sandbox says so and runs nothing', async (_, name, why) => {
  const bin = makeHome({
    [name]: '#!/bin/sh\necho probed >> "$0.log"; echo "bwrap: No permissions" >&2; exit 1',
  });
  chmodSync(join(bin.root, name), 0o755);
  const { tool, refusal, disk } = await desk('', {}, { env: { PATH: bin.root } });
  expect(bin.lines('bwrap.log')).toEqual([]);
  expect(tool('sandbox_shell').whyUnavailable()).toBe(why);
  expect(await refusal('sandbox_shell', { command: ': > @/ran' })).toBe(`failed: ${why}`);
  expect(existsSync(join(disk.root, 'ran'))).toBe(false);
  expect(bin.lines('bwrap.log')).toEqual(name === 'bwrap' ? ['probed'] : []);
});

test.each([
  ['', false, true],
  ['network: true', true, true],
  ['network: true\nfolders: [{ path: ., publishable: true }]', true, false],
  ['network: true\nfolders: [{ path: ., publishable: true }, drafts]', true, true],
])(
  'with %j the sandbox has an outlet: %s, and reads private files: %s',
  async (frontMatter, has, readsPrivate) => {
    const { tool, agent } = await desk(frontMatter);
    expect(tool('sandbox_shell').hasOutlet(agent())).toBe(has);
    expect(tool('sandbox_shell').outlet({ command: 'true' }, agent())).toEqual({ readsPrivate });
  },
);

test('a sandbox with the network is warned of each part of the harness that listens on it', async () => {
  const settings = 'redis: redis://127.0.0.1:1\nhttp: { port: 0 }';
  expect((await desk('network: true', {}, { settings })).warnings(['sandbox_shell'])).toEqual([
    "network: `sandbox_shell` shares this machine's network, so it can reach Redis",
    "network: `sandbox_shell` shares this machine's network, so it can reach the HTTP port",
  ]);
  expect((await desk('', {}, { settings })).warnings(['sandbox_shell'])).toEqual([]);
  expect((await desk('network: true')).warnings(['sandbox_shell'])).toEqual([
    "network: `sandbox_shell` shares this machine's network, so it can reach the HTTP port",
  ]);
});
