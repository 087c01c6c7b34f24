import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, linkSync, mkdirSync, readdirSync, readlinkSync, renameSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../../src/system/programs.ts';
import { bubblewrapEnv, whyNoBubblewrap } from '../../support/bubblewrap.ts';
import { makeHome } from '../../support/home.ts';
import { BOTH, desk, SECRET, WS } from '../files/desk.ts';

const ALL = 'folders: [{ path: "@", write: true }]';

async function sandbox(...given) {
  const made = await desk(...given);
  const sh = (command) => made.text('sandbox_shell', { command });
  /** Those of the commands that succeed. */
  const succeeding = async (...commands) =>
    (await sh(commands.map((command, n) => `if (${command}) >/dev/null 2>&1; then echo ${n}; fi`).join('\n')))
      .split('\n')
      .filter(Boolean)
      .map((n) => commands[n]);
  return { ...made, sh, succeeding };
}

async function listening(...address) {
  const server = createServer((socket) => socket.end());
  onTestFinished(() => server.close());
  await once(server.listen(...address), 'listening');
  return server.address();
}

const connect = (to) => `perl -MIO::Socket -e 'exit !IO::Socket::${to}'`;

describe.skipIf(whyNoBubblewrap())('the sandbox, on a real bubblewrap', () => {
  test('writes in the workspace and in writable folders, reads the others, and sees nothing else', async () => {
    const files = { 'docs/keep/a': 'a', 'read/a': 'a', 'out/a': 'a', 'owner/home/workspace/bob/a': 'a' };
    const { sh, succeeding, disk, refusal } = await sandbox(
      'folders: [{ path: "@/docs", write: true }, "@/docs/keep", "@/read", "@/missing"]',
      files,
    );
    expect(await sh('echo 1 > a; echo 2 > @/docs/b; pwd; cat @/read/a; echo b | awk 1')).toBe(
      `${disk.root}/${WS}\nab\n`,
    );
    expect([disk.read(`${WS}/a`), disk.read('docs/b')]).toEqual(['1\n', '2\n']);
    expect(
      await succeeding(
        'touch @/read/b',
        'touch @/docs/keep/b',
        'mv @/docs/keep @/docs/k',
        'ln @/read/a twin',
        'cat @/out/a',
        'cat ../bob/a',
        'test -w /usr/bin',
        'test -w /',
        'test -e /etc/shadow',
        'test -e /etc/hosts',
        'test -e /var',
      ),
    ).toEqual([]);
    expect(await refusal('sandbox_shell', { command: 'echo no >&2; exit 3' })).toBe(
      'failed: /bin/sh exited with code 3\nstderr:\nno\n',
    );
  });

  test('has a /tmp that lasts for one call', async () => {
    const { sh, succeeding, disk } = await sandbox();
    expect(await sh('echo a > @/scratch; cat @/scratch')).toBe('a\n');
    expect(await succeeding('test -e @/scratch')).toEqual([]);
    expect(disk.read('scratch')).toBe('');
  });

  test('has no secret, capability or namespace of the harness', async () => {
    const { sh, succeeding } = await sandbox('timezone: UTC', {}, { env: { TOKEN: SECRET } });
    expect(
      await sh(
        "cat /proc/1/environ /proc/$$/environ | tr '\\0' '\\n' | cut -d= -f1 | grep -vx '_\\|SHLVL\\|OLDPWD' | sort -u",
      ),
    ).toBe('HOME\nLANG\nPATH\nPWD\nTZ\n');
    expect(await sh("grep '^Cap' /proc/self/status | cut -f2 | sort -u")).toBe('0000000000000000\n');
    for (const kind of ['pid', 'ipc', 'uts', 'user', 'net'])
      expect(await sh(`readlink /proc/self/ns/${kind}`)).not.toBe(
        `${readlinkSync(`/proc/self/ns/${kind}`)}\n`,
      );
    expect(await sh("cut -d' ' -f6 /proc/self/stat")).toBe('1\n');
    expect(await succeeding('unshare -U true', 'test -w /proc/sys/kernel/core_pattern')).toEqual([]);
  });

  test('cannot see, change or displace a home that lies in a writable folder', async () => {
    const { sh, succeeding, home, disk } = await sandbox(ALL, { 'owner/home/workspace/bob/a': 'a' });
    expect(await sh('cd @/owner; echo free > note; find home')).toBe(
      'home\nhome/workspace\nhome/workspace/ana\n',
    );
    expect(
      await succeeding(
        'touch ../../STOP',
        'mv @/owner @/moved',
        'mv @/owner/home @/owner/moved',
        'umount @/owner/home',
        'mv ../ana ../eva',
      ),
    ).toEqual([]);
    expect([existsSync(home.stop), disk.read('owner/note')]).toEqual([false, 'free\n']);
  });

  test('cannot reach the parts of the home that are linked from elsewhere, nor the links on the way', async () => {
    const { succeeding, home, disk, link, warnings } = await sandbox(ALL, {
      'dot/skills/a': 'a',
      'dot/free': '',
      'flags/a': '',
    });
    renameSync(home.secrets, join(disk.root, 'dot/env'));
    link('owner/home/.env', '@/dot/env');
    link('owner/home/skills', '@/way/on/skills');
    link('way/on', '@/dot');
    link('owner/home/STOP', '@/flags/stop');
    expect(
      await succeeding(
        'grep KEY @/dot/env',
        'rm @/dot/env',
        'cat @/dot/skills/a',
        'touch @/dot/skills/b',
        'mv @/dot @/moved',
        'rm @/way/on',
        'mv @/way @/moved',
        'touch @/flags/stop',
        'rm @/dot/free',
      ),
    ).toEqual(['rm @/dot/free']);
    expect(
      warnings(['sandbox_shell'])
        .slice(1)
        .map((warning) => warning.split(',')[0]),
    ).toEqual(['folders: @/way is read-only in the sandbox', 'folders: @/flags is read-only in the sandbox']);
  });

  test('cannot read .env by a hard link', async () => {
    const { succeeding, home, disk } = await sandbox();
    mkdirSync(join(disk.root, WS, 'd'), { recursive: true });
    linkSync(home.secrets, join(disk.root, WS, 'd/twin'));
    expect(await succeeding('grep KEY d/twin', 'touch d/free')).toEqual(['touch d/free']);
  });

  test("with / writable, the home, /sys and Arnés's code are still guarded", async () => {
    const { succeeding } = await sandbox('folders: [{ path: /, write: true }]');
    const code = fileURLToPath(import.meta.url);
    expect(
      await succeeding(
        'test -e ../../.env',
        'test -e /sys/kernel',
        `test -e /proc/${process.pid}/environ`,
        `test -w ${code}`,
        'touch a',
      ),
    ).toEqual(['touch a']);
  });

  test('does not mount through a link that an earlier call left', async () => {
    const { sh, succeeding } = await sandbox(
      'folders: [part, { path: "@/docs", write: true }, "@/docs/later"]',
      { 'out/a': 'a', 'docs/a': '' },
    );
    await sh('ln -s @/out part; ln -s @/out @/docs/later');
    expect(await succeeding('cat part/a', 'cat @/docs/later/a', 'cat @/out/a')).toEqual([]);
  });

  test('runs nothing if a folder is swapped just before it is mounted', async () => {
    const swap = 'for last; do :; done; case $last in */ana) mv "$last" "$last.was"; ln -s .. "$last"; esac';
    const bin = makeHome({
      bwrap: `#!/bin/sh\n${swap}\nexec ${findProgram(['bwrap'], bubblewrapEnv.PATH)} "$@"`,
    });
    chmodSync(join(bin.root, 'bwrap'), 0o755);
    const { refusal } = await sandbox('', {}, { env: { PATH: bin.root } });
    expect(await refusal('sandbox_shell', { command: 'ls' })).toBe(
      'failed: /bin/sh exited with code 125\nstderr:\nA folder was replaced as the sandbox started, so nothing was run.\n',
    );
  });

  test.each([false, true])(
    'with `network: %s` it reaches a port only if so, and never a Unix socket',
    async (network) => {
      const { succeeding, disk } = await sandbox(`network: ${network}\nfolders: ["@/run"]`, { 'run/a': '' });
      const port = connect(`INET->new("127.0.0.1:${(await listening(0, '127.0.0.1')).port}")`);
      await listening(join(disk.root, 'run/s'));
      const socket = connect(`UNIX->new("${disk.root}/run/s")`);
      const pair = (type) => `perl -MSocket -e 'exit !socketpair(A, B, AF_UNIX, ${type}, 0)'`;
      expect(spawnSync('/bin/sh', ['-c', socket]).status).toBe(0);
      expect(await succeeding(pair('SOCK_STREAM'), pair('SOCK_DGRAM'), socket, port)).toEqual([
        pair('SOCK_STREAM'),
        ...(network ? [port] : []),
      ]);
    },
  );

  test.each([
    ['', BOTH],
    ['folders: [{ path: ., trusted: true, publishable: true }]', []],
    [
      'folders: [{ path: ., trusted: true, publishable: true }, { path: "@/docs", trusted: true }]',
      ['private'],
    ],
    ['folders: [{ path: ., trusted: true, publishable: true }]\nnetwork: true', ['untrusted']],
  ])('with %j its result is labelled %j', async (frontMatter, labels) => {
    const { call } = await sandbox(frontMatter, { 'docs/a': '' });
    expect(await call('sandbox_shell', { command: 'echo a' })).toEqual({ text: 'a\n', labels });
  });

  test('leaves nothing running after an abort, not even a daemon that ignores signals', async () => {
    const { refusal, disk } = await sandbox('', { [`${WS}/lock`]: '' });
    const stop = new AbortController();
    const command = `trap '' TERM HUP; setsid flock lock sh -c 'touch held; tail -f /dev/null' & wait`;
    const ended = refusal('sandbox_shell', { command }, { signal: stop.signal });
    const isFree = () => spawnSync('flock', ['-n', join(disk.root, WS, 'lock'), 'true']).status === 0;
    await expect.poll(() => readdirSync(join(disk.root, WS))).toEqual(['held', 'lock']);
    expect(isFree()).toBe(false);
    stop.abort();
    expect(await ended).toBe('failed: /bin/sh was ended by SIGTERM');
    await expect.poll(isFree).toBe(true);
  });
});
