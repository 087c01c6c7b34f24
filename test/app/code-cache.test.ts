import {
  chmodSync,
  chownSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCached } from '../../app/cli/launch/code-cache.ts';
import { scratchFolder } from '../support/home.ts';

/** A file that has been run once, and its cache. */
function cached() {
  const folder = scratchFolder();
  const file = join(folder, 'chunk.js');
  writeFileSync(file, '"one"');
  runCached(file).keep('runs');
  const cache = join(
    folder,
    readdirSync(folder).find((name) => name.endsWith('.cache')),
  );
  /** A cache that was not believed is replaced. */
  const run = (use = 'runs') => {
    const before = statSync(cache).ino;
    const compiled = runCached(file);
    compiled.keep(use);
    return [compiled.value, statSync(cache).ino === before ? 'kept' : 'replaced'];
  };
  return { folder, file, cache, run };
}

test('a cache is written again only for a use that it has not seen', () => {
  const { run } = cached();
  expect(['runs', 'trace', 'trace', 'runs'].map((use) => run(use)[1])).toEqual([
    'kept',
    'replaced',
    'kept',
    'kept',
  ]);
});

test('a cache is not used for other code of the same length', () => {
  const { file, run } = cached();
  writeFileSync(file, '"two"');
  expect(run()).toEqual(['two', 'replaced']);
});

test.each([
  ['is empty', (cache) => writeFileSync(cache, '')],
  ['is cut short', (cache) => writeFileSync(cache, readFileSync(cache).subarray(0, -8))],
  [
    'has other bytes',
    (cache) => writeFileSync(cache, readFileSync(cache, 'latin1').replace('one', 'two'), 'latin1'),
  ],
  ['others may write', (cache) => chmodSync(cache, 0o666)],
])('a cache that %s is replaced', (_, spoil) => {
  const { cache, run } = cached();
  spoil(cache);
  expect([run(), run()]).toEqual([
    ['one', 'replaced'],
    ['one', 'kept'],
  ]);
});

test.runIf(process.getuid() === 0)("another user's cache is replaced", () => {
  const { cache, run } = cached();
  chownSync(cache, 12345, 12345);
  expect(run()).toEqual(['one', 'replaced']);
});

test('where no cache can be kept, the code runs and nothing is left behind', () => {
  const { folder, cache, run } = cached();
  rmSync(cache);
  mkdirSync(cache);
  expect([run()[0], readdirSync(folder).length]).toEqual(['one', 2]);
});
