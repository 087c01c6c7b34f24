import { execFileSync } from 'node:child_process';
import { existsSync, linkSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { load, save } from '../../../src/connectors/files/disk.ts';
import { agentFile } from '../../support/home.ts';
import { desk, SECRET, WS } from './desk.ts';

const outside = (path) =>
  `forbidden: "${path}" is outside this agent's folders. The owner can allow it by listing its real folder under \`folders:\` in agents/ana.md.`;
const harness = (path) => `forbidden: "${path}" belongs to Arnés or to the system, and no setting allows it.`;
const ALL = 'folders: [{ path: "@", write: true }, { path: "@/owner/home", write: true }]';

test.each([
  '../../../../out/a',
  '../../../../out/none',
  'to-file',
  'to-folder/a',
  'to-folder/new/b',
  'dangling',
  'to-folder/../out/a',
  '../ana2/a',
])('%s is refused by every tool alike, whether or not it exists', async (path) => {
  const { refusal, link, disk } = await desk('', { 'out/a': 'outside', [`${WS}/mine`]: 'mine' });
  link(`${WS}/to-file`, '@/out/a');
  link(`${WS}/to-folder`, '@/out');
  link(`${WS}/dangling`, '@/out/none');
  const calls = [
    ['file_read', { path }],
    ['file_list', { path }],
    ['file_search', { path, text: 'o' }],
    ['file_write', { path, content: 'x' }],
    ['file_edit', { path, old: 'outside', new: 'x' }],
    ['file_delete', { path }],
    ['file_undo', { path }],
    ['file_move', { from: path, to: 'b' }],
    ['file_move', { from: 'mine', to: path }],
  ];
  for (const call of calls) expect(await refusal(...call)).toBe(outside(path));
  expect([disk.read('out/a'), existsSync(join(disk.root, 'out/none'))]).toEqual(['outside', false]);
});

test('a listing and a search follow no link, and a link is not deleted for its target', async () => {
  const { text, link, refusal } = await desk('', { 'out/a': 'outside', [`${WS}/mine`]: 'mine' });
  link(`${WS}/out`, '@/out');
  link(`${WS}/near`, 'mine');
  link(`${WS}/loop`, 'loop');
  expect(await text('file_list', { recursive: true })).toBe(
    'loop (link)\nmine (4 bytes)\nnear (link)\nout (link)',
  );
  expect(await text('file_search', { text: 'outside' })).toBe('No matches.');
  expect(await text('file_read', { path: 'near' })).toBe('mine');
  expect(await refusal('file_delete', { path: 'near' })).toBe(
    'invalid: That is a link, and only plain files are moved or deleted.',
  );
  expect(await refusal('file_read', { path: 'loop' })).toBe(
    'invalid: That is a link, pipe, socket or device, not a plain file.',
  );
});

test('a folder is read-only unless it says `write`, and the most specific entry wins', async () => {
  const { refusal, text, disk } = await desk('folders: ["@/docs/keep", { path: "@/docs", write: true }]', {
    'docs/keep/a': 'a',
  });
  expect(await text('file_read', { path: '@/docs/keep/a' })).toBe('a');
  expect(await refusal('file_write', { path: '@/docs/b', content: 'b' })).toBe('no refusal');
  expect(await refusal('file_move', { from: '@/docs/keep/a', to: 'a' })).toBe(
    `forbidden: "${disk.root}/docs/keep/a" is read-only. The owner can allow it with \`write: true\` under \`folders:\` in agents/ana.md.`,
  );
});

test.each([
  '.env',
  'arnes.yaml',
  'agents/ana.md',
  'tools/new.ts',
  'skills/a/SKILL.md',
  'data/token',
  'STOP',
  'other',
])("the home's %s is out of reach, even if the home is allowed", async (file) => {
  const { refusal } = await desk(ALL);
  const path = `../../${file}`;
  expect(await refusal('file_read', { path })).toBe(harness(path));
  expect(await refusal('file_write', { path, content: '' })).toBe(harness(path));
});

test('parts of the home that are links to elsewhere, and the socket of Redis, are out of reach there too', async () => {
  const files = {
    'dot/bob.md': agentFile(),
    'dot/skills/a/SKILL.md': 'x',
    'dot/personas/kind.md': 'x',
    'dot/runs/a': 'x',
    'dot/free': 'free',
  };
  const { refusal, text, link, home, disk } = await desk(ALL, files, {
    settings: 'redis: "@/dot/redis.sock"',
  });
  renameSync(home.secrets, join(disk.root, 'dot/env'));
  const links = {
    '.env': 'env',
    'agents/bob.md': 'bob.md',
    skills: 'skills',
    personas: 'personas',
    'data/runs': 'runs',
    STOP: 'stop',
  };
  for (const [part, target] of Object.entries(links)) link(`owner/home/${part}`, `@/dot/${target}`);
  for (const name of [
    'env',
    'bob.md',
    'skills/a/SKILL.md',
    'personas/kind.md',
    'runs/a',
    'stop',
    'redis.sock',
  ])
    expect(await refusal('file_write', { path: `@/dot/${name}`, content: '' })).toBe(
      harness(`${disk.root}/dot/${name}`),
    );
  expect(await text('file_list', { path: '@', recursive: true })).toBe('dot/\ndot/free (4 bytes)\nowner/');
  expect(await text('file_search', { path: '@', text: 'KEY' })).toBe('No matches.');
});

test.each([
  ['scripts', '@/bin'],
  ['scripts/backup.sh', '@/bin/backup.sh'],
])("where the home's %s is a link, no agent can rewrite the script", async (part, target) => {
  const { refusal, link, disk } = await desk(ALL, { 'bin/backup.sh': 'restic backup' });
  link(`owner/home/${part}`, target);
  expect(await refusal('file_write', { path: '@/bin/backup.sh', content: '' })).toBe(
    harness(`${disk.root}/bin/backup.sh`),
  );
});

test("with / allowed, the kernel's folders and the sockets' links are not read, and Arnés's code is not written", async () => {
  const { refusal } = await desk('folders: [{ path: /, write: true }]');
  for (const path of ['/proc/version', '/sys/none', '/dev/null', `/tmp/arnes-${process.getuid()}/none`])
    expect(await refusal('file_read', { path })).toBe(harness(path));
  const path = fileURLToPath(new URL('../../../src/none.ts', import.meta.url));
  expect(await refusal('file_read', { path })).toBe('not_found: There is no such file.');
  expect(await refusal('file_delete', { path })).toBe(harness(path));
});

test("another agent's workspace is reached only by its name", async () => {
  const files = { 'owner/home/workspace/bob/a': 'bob', 'owner/home/workspace/eva/a': 'eva' };
  const { text, refusal } = await desk('folders: ["@", ../bob]', files);
  expect(await text('file_read', { path: '../bob/a' })).toBe('bob');
  expect(await refusal('file_delete', { path: '../bob/a' })).toContain('is read-only');
  expect(await refusal('file_read', { path: '../eva/a' })).toBe(outside('../eva/a'));
});

test('a listed folder may be a link, but not one that some agent could have made', async () => {
  const { text, refusal, link, home } = await desk('folders: ["@/shared/notes", part]', {
    'real/a': 'a',
    'out/a': 'out',
  });
  link('shared/notes', '@/real');
  link(`${WS}/part`, '@/out');
  expect(await text('file_read', { path: '@/shared/notes/a' })).toBe('a');
  expect(await refusal('file_read', { path: 'part/a' })).toBe(outside('part/a'));
  home.write('agents/bob.md', agentFile('folders: [{ path: ../../../../shared, write: true }]'));
  expect(await refusal('file_read', { path: '../../../../shared/notes/a' })).toBe(
    outside('../../../../shared/notes/a'),
  );
});

test('a folder that is swapped for a link after the check leads nowhere', async () => {
  const { disk, link } = await desk('', { 'out/a': 'outside' });
  link(`${WS}/checked`, '@/out');
  const path = join(disk.root, WS, 'checked/a');
  const swapped = 'A link has taken the place of a folder on the way, so nothing was done.';
  expect(() => load(path)).toThrow(swapped);
  expect(() => save(path, { bytes: Buffer.from('x') })).toThrow(swapped);
  expect(disk.read('out/a')).toBe('outside');
});

test('a hard link is neither read nor written, and a pipe does not block', async () => {
  const { refusal, text, home, disk } = await desk();
  mkdirSync(join(disk.root, WS), { recursive: true });
  linkSync(home.secrets, join(disk.root, WS, 'twin'));
  execFileSync('mkfifo', [join(disk.root, WS, 'pipe')]);
  for (const [name, args] of [
    ['file_read'],
    ['file_write', { content: 'x', append: true }],
    ['file_delete'],
  ]) {
    expect(await refusal(name, { path: 'twin', ...args })).toBe(
      'forbidden: That file has a second name (a hard link), which may lie outside. The owner can put a copy in its place.',
    );
    expect(await refusal(name, { path: 'pipe', ...args })).toBe(
      'invalid: That is a link, pipe, socket or device, not a plain file.',
    );
  }
  expect(await text('file_search', { text: 'KEY' })).toBe(
    'No matches.\n(Not searched: 1 file, binary, over 8 MiB or unreadable.)',
  );
  expect(home.read('.env')).toBe(`KEY=${SECRET}\n`);
});

test('folders that are missing or hold the home are named once, and only to an agent that has the tools', async () => {
  const { warnings } = await desk('folders: ["@/missing", "@", drafts, "@/owner/home/data"]');
  expect(warnings([])).toEqual([]);
  for (const tools of [['file_read'], ['sandbox_shell'], ['file_read', 'sandbox_shell']])
    expect(warnings(tools)).toEqual([
      'folders: "@/owner/home/data" belongs to Arnés or to the system, so it allows nothing',
      'folders: "@/missing" does not exist',
      'folders: "@" holds the home, which stays out of reach, as do other agents\' workspaces',
    ]);
});
