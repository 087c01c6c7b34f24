import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listChanges, undoChange } from '../../../app/operations/undo.ts';
import { DAY } from '../../../src/config/duration.ts';
import { FORMAT } from '../../../src/store/format.ts';
import { agentFile } from '../../support/home.ts';
import { desk, idOf, WS } from './desk.ts';

const ids = (home) => listChanges(home, { limit: 10 }).map(({ id }) => id);

test.each([
  ['file_write', { path: 'a', content: 'new' }],
  ['file_write', { path: 'b', content: 'new' }],
  ['file_write', { path: 'a', content: '+', append: true }],
  ['file_edit', { path: 'a', old: 'l', new: '' }],
  ['file_move', { from: 'a', to: 'b' }],
  ['file_delete', { path: 'a' }],
])('%s of %j is undone, and so is the undo', async (name, args) => {
  const { call, text } = await desk('', { [`${WS}/a`]: 'old' });
  const state = async () => [
    await text('file_list'),
    await text('file_search', { text: 'o' }),
    await text('file_search', { text: 'n' }),
  ];
  const before = await state();
  const id = idOf(await call(name, args));
  const after = await state();
  const undo = idOf(await call('file_undo', { id }));
  expect(await state()).toEqual(before);
  await call('file_undo', { id: undo });
  expect(await state()).toEqual(after);
});

test('an undo does not destroy a later change, and works once that is undone', async () => {
  const { call, refusal, disk } = await desk('', { [`${WS}/a`]: '0' });
  const id = idOf(await call('file_write', { path: 'a', content: '1' }));
  await call('file_write', { path: 'a', content: '2' });
  expect(await refusal('file_undo', { id })).toBe(
    'invalid: The file is no longer as that change left it. Undo the later changes first.',
  );
  await call('file_undo', { path: 'a' });
  await call('file_undo', { id });
  expect(disk.read(`${WS}/a`)).toBe('0');
});

test("an agent undoes neither another's change, nor one in a folder that it has lost", async () => {
  const { call, refusal, home } = await desk('folders: [{ path: "@/docs", write: true }]', { 'docs/a': '0' });
  const id = idOf(await call('file_delete', { path: '@/docs/a' }));
  home.write('agents/bob.md', agentFile());
  home.write('agents/ana.md', agentFile());
  expect(await refusal('file_undo', { id }, { as: 'bob' })).toBe(
    'not_found: No such change of yours is kept.',
  );
  expect(await refusal('file_undo', { id })).toMatch(/^forbidden: The file of that change is outside/);
});

test('a write whose undo cannot be kept is not made', async () => {
  const { refusal, home, disk } = await desk('', { [`${WS}/a`]: 'old' });
  home.write('data/undo', 'a file in the way');
  expect(await refusal('file_write', { path: 'a', content: 'new' })).toBe(
    'failed: Nothing was changed, since the change could not have been undone: EEXIST',
  );
  expect(disk.read(`${WS}/a`)).toBe('old');
});

test('a full share refuses writes but not the owner, makes room after 3 days, and all goes after 30', async () => {
  const { call, refusal, home, time } = await desk();
  const write = async (path) => idOf(await call('file_write', { path, content: 'x' }));
  home.write(`data/undo/ana/1-${time.now}-${256 * 1024 * 1024 - 500}-aa`, '');
  const first = await write('a');
  expect(await refusal('file_write', { path: 'b'.repeat(200), content: '' })).toBe(
    "failed: Nothing was changed, since the change could not have been undone: this agent's changes of the last 3 days fill its share of data/undo/ (256 MiB or 5,000 changes)",
  );
  const undo = undoChange(home, { id: first }, time.now).change.id;
  time.now += 3 * DAY;
  const second = await write('b');
  expect(readdirSync(join(home.data, 'undo/ana')).map((name) => name.split('-')[3])).toEqual([
    first,
    undo,
    second,
  ]);
  time.now += 28 * DAY;
  const third = await write('c');
  expect(ids(home)).toEqual([third, second]);
});

test('the owner lists changes and undoes one by the start of its id', async () => {
  const { call, home, disk, time } = await desk('', { [`${WS}/a`]: 'old' });
  const id = idOf(await call('file_delete', { path: 'a' }));
  const change = {
    id,
    at: '2027-01-04T09:00:00.000Z',
    agent: 'ana',
    runId: 'run-1',
    action: 'delete',
    path: join(disk.root, WS, 'a'),
    movedFrom: null,
  };
  expect(listChanges(home, { agent: 'ana', limit: 5 })).toEqual([change]);
  expect(listChanges(home, { agent: 'bob', limit: 5 })).toEqual([]);
  expect(undoChange(home, { id: id.slice(0, 6) }, time.now).undone).toEqual(change);
  expect(disk.read(`${WS}/a`)).toBe('old');
  expect(() => undoChange(home, { id: 'zz' }, time.now)).toThrow('No change "zz" is kept.');
});

test("the owner's undo follows no link that was left in a folder's place", async () => {
  const { call, home, disk, link, time } = await desk('', { [`${WS}/d/STOP`]: '' });
  const id = idOf(await call('file_delete', { path: 'd/STOP' }));
  renameSync(join(disk.root, WS, 'd'), join(disk.root, WS, 'e'));
  link(`${WS}/d`, home.root);
  expect(() => undoChange(home, { id }, time.now)).toThrow('A link has taken the place of a folder');
});

test('a record carries the format, and a newer one is refused', async () => {
  const { call, home, time } = await desk();
  const id = idOf(await call('file_write', { path: 'a', content: 'x' }));
  const file = `data/undo/ana/${readdirSync(join(home.data, 'undo/ana'))[0]}`;
  home.write(file, home.read(file).replace(`{"v":${FORMAT},`, `{"v":${FORMAT + 1},`));
  expect(() => undoChange(home, { id }, time.now)).toThrow(`is in format ${FORMAT + 1}`);
});
