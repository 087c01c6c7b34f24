import { cpSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { settableClock } from '../support/clock.ts';
import { faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';

// What a hub of format 1 had stored when it was killed: one run archived, one in the middle of a write, one queued.
const stored = (name) => new URL(`format-1/${name}`, import.meta.url);

test('a home in format 1 opens whole: its runs, ids, spending and schedules all go on', async () => {
  const { url } = await outsideRedis();
  const redis = await clientOf(url);
  for (const line of readFileSync(stored('redis.jsonl'), 'utf8').trim().split('\n'))
    await redis.call(...JSON.parse(line));
  const home = makeHome({
    'arnes.yaml': stringify({ redis: url, timezone: 'UTC' }),
    'data/home.json': '{"v":1,"id":"this-home"}',
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [send]'),
    'agents/weekly.md': agentFile('schedule: "0 9 * * 1"'),
  });
  cpSync(stored('runs'), home.runs, { recursive: true });

  const clock = settableClock('2026-12-25T20:00:00');
  const fleet = await startFleet(home, { standIn: 'm', script: () => 'Done.', clock });
  const traceOf = async (task) =>
    fleet.traceWhenEnded(await fleet.begin('a', task, { route: 'queued', id: task }));

  expect((await traceOf('Archived.')).run).toMatchObject({ outcome: 'done', steps: 2, costUsd: 0.02 });
  expect(faults(await traceOf('Cut off.'))).toEqual(['send unknown']);
  expect((await traceOf('Queued.')).run.outcome).toBe('done');
  expect([await redis.llen('results'), home.lines('ledger'), await fleet.history.newest(9)]).toMatchObject([
    2,
    [],
    { length: 3 },
  ]);
  expect(await fleet.status()).toMatchObject({
    spentTodayUsd: 0.03,
    agents: [{}, { nextRunAt: '2026-12-28T09:00:00.000Z' }],
  });
  expect([await redis.hget('arnes:meta', 'v'), JSON.parse(home.read('data/home.json'))]).toEqual([
    '2',
    { v: 2, id: 'this-home' },
  ]);
});
