import { expect, test } from 'vitest';
import { violations } from '../../bench/workers/violations.mjs';
import { launch, ROOT } from '../support/cli.ts';

test('with one worker killed and one cut off, each task has one outcome, and no effect happens twice', async () => {
  const { code, stdout, stderr } = await launch([
    process.execPath,
    `${ROOT}bench/workers.mjs`,
    '48',
    '--reset',
  ]).ended;
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain('violations none');
});

test('that check does find what it looks for', () => {
  const [done, ended] = [(task) => ({ task, outcome: 'done' }), (task) => ({ task, ends: 1 })];
  const ledger = [1, 0, 0].flatMap((task) => [0, 1].map((part) => ({ task, part })));
  const seen = { answers: [0, 1, 1].map(done), journals: [0, 1, 1].map(ended), ledger, hung: [{ task: 1 }] };
  expect(new Set(violations({ tasks: 2, agents: 1, ...seen }))).toEqual(
    new Set([
      'task 0 had an effect twice',
      'task 1 had 2 answers',
      'task 1 has not one run with one end',
      'task 1 is done, though nobody saw its write end',
      'task 0 wrote after task 1 of the same agent',
    ]),
  );
});
