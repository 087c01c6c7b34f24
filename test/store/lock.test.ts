import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDataFolder } from '../../src/store/data-folder.ts';
import { tryLock } from '../../src/store/lock.ts';
import { makeHome } from '../support/home.ts';

test('however many contend, the lock never has two holders, and nothing is left behind', async () => {
  const home = makeHome();
  openDataFolder(home);
  let [holders, most] = [0, 0];
  const seenByOthers = [];
  const contend = async (_, place) => {
    for (;;) {
      const { lock } = await tryLock(home, { kind: 'hub' });
      if (lock) {
        most = Math.max(most, ++holders);
        seenByOthers.push((await tryLock(home, { kind: 'hub' })).holder);
        holders--;
        return lock.release();
      }
      // Contenders that collide all back off, so they must not come back in step.
      await new Promise((again) => setTimeout(again, 3 + place * 7));
    }
  };
  await Promise.all(Array.from({ length: 12 }, contend));

  expect(most).toBe(1);
  expect(seenByOthers).toEqual(Array(12).fill({ kind: 'hub', pid: process.pid }));
  expect(readdirSync(`${home.data}/lock`)).toEqual([]);
});

test('a temporary holder is asked to yield by a hub, and not by another command', async () => {
  const home = makeHome();
  openDataFolder(home);
  let asked = 0;
  const temporary = { kind: 'temporary', onYield: () => asked++ };
  const { lock } = await tryLock(home, temporary);

  await tryLock(home, temporary);
  expect(asked).toBe(0);
  await tryLock(home, { kind: 'hub' });
  expect(asked).toBe(1);
  lock.release();
});
