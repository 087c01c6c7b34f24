import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { backUp } from '../../app/backup/backup.ts';
import { textEntry, writeBackupFile } from '../../app/backup/backup-file.ts';
import { destinationOf, keepLatest } from '../../app/backup/destination.ts';
import { homeFiles } from '../../app/backup/home-files.ts';
import { takeSnapshot } from '../../app/backup/snapshot.ts';
import { whole } from '../../app/backup/tar.ts';
import { archiveEnded } from '../../queues/archiver.ts';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { setPaused } from '../../src/governance/brakes.ts';
import { admit } from '../../src/journal/admit.ts';
import { Archive } from '../../src/journal/archive.ts';
import { FORMAT } from '../../src/store/format.ts';
import { keys } from '../../src/store/keys.ts';
import { makeHome, placeOf, scratchFolder } from '../support/home.ts';
import { clientOf, freshRedis, outsideRedis } from '../support/redis.ts';
import { hasSmallDisks, smallDisk } from '../support/small-disk.ts';
import { backupOf, nowhere, restoredFrom } from './support.ts';

const idle = async (files) => {
  const home = makeHome(files);
  return { home, setup: placeOf(home), redis: await freshRedis() };
};

test('keys of every type come back byte for byte, also those that this version does not know, and no others', async () => {
  const source = await idle();
  const { redis } = source;
  const binary = Buffer.from([0x7a, 0xff, 0, 0xc3]);
  const many = Array.from({ length: 1500 }, (_, n) => `ñ${n}`);
  await redis
    .multi()
    .set('arnes:new:text', binary, 'PX', 600_000)
    .set('arnes:new:empty', '')
    .rpush('arnes:new:list', '\ufeffa', 'x'.repeat(1 << 20), ...many, binary)
    .sadd('arnes:new:set', ...many)
    .hset('arnes:new:hash', ...many, binary, binary)
    .zadd(
      'arnes:new:zset',
      '+inf',
      'last',
      -1e12 + 1,
      'first',
      0.1 + 0.2,
      binary,
      ...many.flatMap((m, n) => [n, m]),
    )
    .set('other:program', 'its own')
    .exec();
  await Promise.all(
    many.map((one, n) => redis.xadd('arnes:new:stream', `${n + 1}-0`, 'e', one, 'b', binary)),
  );
  const read = (from) =>
    Promise.all([
      from.mgetBuffer('arnes:new:text', 'arnes:new:empty'),
      from.lrangeBuffer('arnes:new:list', 0, -1).then((all) => all.map((one) => one.toString('hex'))),
      from.smembers('arnes:new:set').then((all) => all.toSorted()),
      from.hgetall('arnes:new:hash'),
      from.hgetBuffer('arnes:new:hash', binary),
      from.zrange('arnes:new:zset', 0, '-1', 'WITHSCORES'),
      from
        .xrangeBuffer('arnes:new:stream', '-', '+')
        .then((all) => Buffer.concat(all.flat(2)).toString('hex')),
    ]);

  // As docs/workers.md sets a user up.
  const { port } = await outsideRedis(
    ...'--user arnes on >secret ~* &arnes:* +@all -@dangerous +info'.split(' '),
  );
  const url = `redis://arnes:secret@127.0.0.1:${port}`;
  const { home } = await restoredFrom(await backupOf(source), { redis: url });
  const target = await clientOf(url);
  expect(await read(target)).toEqual(await read(redis));
  expect(await target.pttl('arnes:new:text')).toBeGreaterThan(0);
  expect([await target.pttl('arnes:new:list'), await target.exists('other:program')]).toEqual([-1, 0]);
  expect((await backupOf({ setup: placeOf(home), redis: target })).keys).toBeGreaterThan(7);
});

test('the archive stands still while it is measured, and neither it nor the audit log is taken beyond the snapshot', async () => {
  const { home, redis } = await idle();
  const archive = new Archive(home.runs);
  const skip = (runId) =>
    admit(redis, {
      runId,
      at: 0,
      admitted: { type: 'admitted', agent: 'a', route: 'scheduled', task: 'Go.' },
      ending: { outcome: 'skipped', reason: 'overlap', detail: '', output: '' },
    });
  const pause = async (agent) => {
    await setPaused(redis, agent, true, 0);
    await chainWaiting(redis, home.audit, 0);
  };
  await pause('before');
  const chained = statSync(join(home.audit, '0000000001.jsonl')).size;
  await skip('before');
  await archiveEnded(redis, archive);
  const day = join(home.runs, '1970-01-01.jsonl');
  const { size } = statSync(day);
  writeFileSync(day, '{"torn', { flag: 'a' });

  await skip('meanwhile');
  await redis.sadd(keys.measuring, 'another backup');
  await archiveEnded(redis, archive);
  const snapshot = await takeSnapshot(redis, home);
  expect(await redis.smembers(keys.measuring)).toEqual(['another backup']);
  await redis.del(keys.measuring);
  await archiveEnded(redis, archive);
  expect(statSync(day).size).toBeGreaterThan(size);
  await pause('after');
  home.write('data/runs/1970-01-02.jsonl', 'newer\n');
  const sizes = [];
  for await (const entry of homeFiles({ home, lengths: snapshot.lengths, exclude: [], note: [] }).entries)
    if (entry.path.endsWith('.jsonl')) sizes.push(entry.size);
  expect(sizes).toEqual([chained, size]);
  const taken = [];
  for await (const { key } of snapshot.pages()) taken.push(key);
  expect(taken).toContain(keys.journal('meanwhile'));

  await snapshot.discard();
  await expect(snapshot.pages().next()).rejects.toThrow('was gone before it had been read');
});

test('files keep their names, modes and links, and tar reads them too', async () => {
  const odd = `workspace/a/${'año '.repeat(40)}/line\nbreak \\ "q".txt`;
  const dotfiles = makeHome({ 'agents/a.md': 'kept elsewhere', 'photos/big.jpg': 'not the home' });
  const source = await idle({
    '.env': 'KEY=secret',
    'bin/job.sh': '#!/bin/sh',
    [odd]: 'odd',
    'workspace/a/large': randomBytes(700_000),
    'workspace/a/empty': '',
    'workspace/cache/x': 'x',
    'data/redis/appendonly.aof': 'x',
  });
  const { root } = source.home;
  chmodSync(join(root, '.env'), 0o600);
  chmodSync(join(root, 'bin/job.sh'), 0o755);
  symlinkSync(dotfiles.agents, join(root, 'agents'));
  symlinkSync(join(dotfiles.root, 'photos'), join(root, 'workspace/a/photos'));
  symlinkSync(join(root, odd), join(root, 'workspace/a/far'));
  execFileSync('mkfifo', [join(root, 'workspace/a/pipe')]);
  await backUp(source.setup, source.redis, join(root, 'workspace/a/earlier'));

  const backup = await backupOf(source, { exclude: ['workspace/cache'] });
  expect(backup).toMatchObject({ secrets: ['.env'], missing: [], mode: '600' });
  const unpacked = scratchFolder();
  execFileSync('tar', ['-xzf', backup.file, '-C', unpacked]);
  for (const copy of [(await restoredFrom(backup)).home.root, join(unpacked, 'home')]) {
    for (const name of [odd, 'workspace/a/large', 'workspace/a/empty', 'agents/a.md'])
      expect(readFileSync(join(copy, name)).equals(readFileSync(join(root, name)))).toBe(true);
    expect(statSync(join(copy, '.env')).mode & 0o777).toBe(0o600);
    expect(statSync(join(copy, 'bin/job.sh')).mode & 0o100).toBe(0o100);
    expect(lstatSync(join(copy, 'agents')).isDirectory()).toBe(true);
    expect(readlinkSync(join(copy, 'workspace/a/photos'))).toBe(join(dotfiles.root, 'photos'));
    expect(readlinkSync(join(copy, 'workspace/a/far'))).toBe(join(root, odd));
    for (const name of [
      'workspace/a/earlier',
      'workspace/a/pipe',
      'workspace/cache',
      'data/redis/appendonly.aof',
    ])
      expect(existsSync(join(copy, name)), name).toBe(false);
  }
});

test('a file that shrinks as it is read, or that cannot be named, is reported and spoils no other', async () => {
  const home = makeHome({ 'a.log': randomBytes(600_000), 'z.txt': 'after' });
  writeFileSync(Buffer.concat([Buffer.from(`${home.root}/b`), Buffer.from([0xf1])]), '');
  const { entries, tally } = homeFiles({ home, lengths: new Map(), exclude: [], note: [] });
  const read = [];
  for await (const { path, size, body } of entries) {
    truncateSync(join(home.root, 'a.log'), 10);
    read.push([path, size, (await whole(body)).length]);
  }
  expect(read).toEqual([
    ['home/a.log', 600_000, 600_000],
    ['home/z.txt', 5, 5],
  ]);
  expect(tally.missing).toEqual([
    expect.stringContaining('a.log: it shrank'),
    expect.stringContaining('not UTF-8'),
  ]);
});

test.skipIf(!hasSmallDisks)(
  'a disk with no room is named, and nothing is left on it or in Redis',
  async () => {
    const source = await idle({ 'workspace/a/large': randomBytes(2_000_000) });
    await source.redis.set('arnes:new:text', 'x');
    const { root } = await smallDisk('size=1m');
    await expect(backUp(source.setup, source.redis, join(root, 'b.tar.gz'))).rejects.toThrow('has no room');
    expect(await source.redis.keys('*')).toEqual(['arnes:new:text']);
    const home = makeHome({}, join(root, 'new'));
    await expect(restoredFrom(await backupOf(source), { home })).rejects.toThrow('The home needs 2 MB');
    expect(readdirSync(root)).toEqual([]);
  },
);

describe('a file that cannot be trusted is refused before anything is made', () => {
  const LABEL = { takenAt: 0, host: 'pi', home: '/home/pi/.arnes' };
  const written = async (entries, label = {}) => {
    const file = join(scratchFolder(), 'b.tar.gz');
    await writeBackupFile(file, { ...LABEL, ...label }, entries);
    return readFileSync(file);
  };
  const sound = () =>
    written([textEntry('home/notes.md', `pay 100 ${randomBytes(3000).toString('hex')}`, 0)]);
  const refusalOf = async (bytes) => {
    const [file, home] = [join(scratchFolder(), 'b.tar.gz'), nowhere()];
    writeFileSync(file, bytes);
    const { message } = await restoredFrom({ file }, { home }).catch((error) => error);
    expect(existsSync(home.root)).toBe(false);
    return message;
  };
  const LABEL_BYTES = 1024 + 23;

  test('cut anywhere', async () => {
    const bytes = await sound();
    for (const length of [40, 600, LABEL_BYTES, 2000, bytes.length - 30, bytes.length - 8, bytes.length - 1])
      expect(await refusalOf(bytes.subarray(0, length))).toMatch(/is cut short|ends too soon/);
  });

  test('with a bit turned', async () => {
    const bytes = await sound();
    // These are in the label, among the file's own bytes, and in gzip's checksum. Some other bits mean nothing.
    for (const at of [60, 600, LABEL_BYTES - 2, 2500, 3500, bytes.length - 6])
      expect(await refusalOf(bytes.map((byte, index) => (index === at ? byte ^ 0x10 : byte)))).toMatch(
        /is damaged|is cut short/,
      );
  });

  test('edited, and compressed again', async () => {
    const bytes = await sound();
    const rest = gunzipSync(bytes.subarray(LABEL_BYTES)).toString('latin1').replace('pay 100', 'pay 900');
    expect(
      await refusalOf(Buffer.concat([bytes.subarray(0, LABEL_BYTES), gzipSync(Buffer.from(rest, 'latin1'))])),
    ).toMatch('checksum');
  });

  test('from a newer version', async () => {
    expect(await refusalOf(await written([], { v: FORMAT + 1 }))).toMatch('upgrade Arnés');
    expect(await refusalOf(await written([], { layout: 2 }))).toMatch('has layout 2');
  });

  test('no backup at all', async () => {
    for (const bytes of ['', 'hola', gzipSync('hola')])
      expect(await refusalOf(bytes)).toMatch('is not a backup');
  });

  test('with a path that leaves the home, or a key that is not of Arnés', async () => {
    const file = (path) => textEntry(path, '', 0);
    const link = { ...file('home/out'), type: 'SymbolicLink', target: scratchFolder() };
    const up = { ...file('home/..'), type: 'Directory' };
    for (const entries of [[file('home/../x')], [up], [file('x')], [link, file('home/out/x')]])
      expect(await refusalOf(await written(entries))).toMatch('has no place in a home');
    const page = JSON.stringify({ key: 'other', type: 'string', items: [['x']] });
    expect(await refusalOf(await written([textEntry('redis/000001.jsonl', page, 0)]))).toMatch(
      'cannot be read',
    );
  });
});

test('a backup replaces only a backup, when told to; and --keep removes only older ones that Arnés named', async () => {
  const { file } = await backupOf(await idle());
  expect(() => destinationOf(file, 0, {})).toThrow('--force');
  expect(destinationOf(file, 0, { force: true })).toBe(file);

  const names = ['arnes-20270101T030000Z.tar.gz', 'arnes-20270102T030000Z.tar.gz', 'notes.txt'];
  const { root, write } = makeHome(Object.fromEntries(names.map((name) => [name, ''])));
  expect(() => destinationOf(join(root, 'notes.txt'), 0, { force: true })).toThrow('is not a backup');
  expect(() => destinationOf(join(root, 'usb/'), 0, {})).toThrow('There is no folder');
  const byWrongClock = destinationOf(root, 0, { keep: 2 });
  write('arnes-19700101T000000Z.tar.gz', '');
  keepLatest(byWrongClock, 2, 0);
  expect(readdirSync(root).toSorted()).toEqual(['arnes-19700101T000000Z.tar.gz', names[1], 'notes.txt']);
});
