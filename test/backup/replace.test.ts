import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cliOf, ROOT } from '../support/cli.ts';
import { startFleet } from '../support/fleet.ts';
import { freePort } from '../support/free-port.ts';
import { agentFile, makeHome, scratchFolder } from '../support/home.ts';
import { outsideRedis } from '../support/redis.ts';
import { backupOf, nowhere, restoredFrom } from './support.ts';

const script = () => 'Done.';

const runsOf = async (home) => {
  const fleet = await startFleet(home, { script });
  const runs = await fleet.history.newest(10);
  await fleet.abort();
  return runs.length;
};

/** A running home with two runs, and a backup from when it had one. */
async function movedOn(settings = '') {
  const home = makeHome({ 'arnes.yaml': settings, 'agents/a.md': agentFile() });
  const fleet = await startFleet(home, { script });
  await fleet.run('a');
  const backup = await backupOf(fleet);
  await fleet.run('a');
  home.write('agents/later.md', agentFile());
  return { home, fleet, backup };
}

test('a home is replaced only when told to and stopped, and what it held stays a home of its own', async () => {
  const { home, fleet, backup } = await movedOn();
  await expect(restoredFrom(backup, { home })).rejects.toThrow('is not empty');
  await expect(restoredFrom(backup, { home, replace: true })).rejects.toThrow('A hub is running');
  await fleet.abort();

  const nobody = `redis://127.0.0.1:${await freePort()}`;
  await expect(restoredFrom(backup, { home, replace: true, redis: nobody })).rejects.toThrow(
    '--redis private',
  );
  expect(readdirSync(home.root).toSorted()).toEqual(['agents', 'arnes.yaml', 'data']);

  const { before } = await restoredFrom(backup, { home, replace: true });
  expect(readdirSync(home.agents)).toEqual(['a.md']);
  expect([await runsOf(home), await runsOf(makeHome({}, before))]).toEqual([1, 2]);
});

test('an outside Redis with data is replaced only when told to, and its keys go into a backup first', async () => {
  const { url } = await outsideRedis();
  const { home, fleet, backup } = await movedOn(`# On the NAS.\ntimezone: UTC\nredis: ${url}\n`);
  const trial = nowhere();
  await expect(restoredFrom(backup, { home: trial, replaceRedis: true })).rejects.toThrow('is in use by');
  await fleet.redis.set('other:program', 'its own');
  await fleet.abort();
  await expect(restoredFrom(backup, { home: trial, replace: true })).rejects.toThrow('--replace-redis');
  expect(existsSync(trial.root)).toBe(false);

  const { before } = await restoredFrom(backup, { home, replace: true });
  const again = await startFleet(home, { script });
  expect([(await again.history.newest(10)).length, await again.redis.get('other:program')]).toEqual([
    1,
    'its own',
  ]);
  const file = join(
    before,
    readdirSync(before).find((name) => name.endsWith('.tar.gz')),
  );
  await restoredFrom({ file }, { home: trial, redis: 'private' });
  expect(trial.read('arnes.yaml')).toBe('# On the NAS.\ntimezone: UTC\n');
  expect(await runsOf(trial)).toBe(2);
});

test("the manual's command agent backs up the home that it runs in, with no hub, and without its secrets", async () => {
  const folder = scratchFolder();
  const home = makeHome({ '.env': 'KEY=not-for-the-backup' });
  const [, example] = /```markdown\n(.*?)```/s.exec(readFileSync(`${ROOT}/docs/backup.md`, 'utf8'));
  const program = `${process.execPath}, ${ROOT}/dist/app/cli/main.js`;
  home.write(
    'agents/nightly.md',
    example.replace('arnes', program).replace('/mnt/usb', `${folder}, --no-secrets`),
  );
  const done = await cliOf(home).json('trigger', 'nightly');
  expect(done).toMatchObject({ outcome: 'done', output: expect.stringContaining('no file of secrets') });

  const [name] = readdirSync(folder);
  const next = nowhere();
  const { stdout, code } = await cliOf(next).arnes('restore', join(folder, name));
  expect(code).toBe(0);
  expect(stdout).toContain('The backup had no .env.');
  expect(stdout).toMatch(new RegExp(`${done.runId.slice(0, 8)} +run +nightly +.*was in command`));
  expect((await cliOf(next).arnes('unhalt')).stdout).toContain('Still waiting for your decision');
  expect(await cliOf(next).json('restore', '--drop', 'all')).toMatchObject({ waiting: 0 });
});

test('a backup that is not told of the outside Redis is refused, and not taken of an empty one', async () => {
  const home = makeHome();
  await startFleet(home, { script, env: { ARNES_REDIS_URL: (await outsideRedis()).url } });
  const { code, stderr } = await cliOf(home).arnes('backup', scratchFolder());
  expect([code, stderr]).toEqual([2, expect.stringContaining('Set ARNES_REDIS_URL')]);
});
