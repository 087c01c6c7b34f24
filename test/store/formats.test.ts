import { cpSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { settableClock } from '../support/clock.ts';
import { faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';

/** Starts today's hub on what a hub of that format had stored when it was killed. */
async function upgradeFrom(format, script) {
  const stored = (name) => new URL(`format-${format}/${name}`, import.meta.url);
  const { url } = await outsideRedis();
  const redis = await clientOf(url);
  for (const line of readFileSync(stored('redis.jsonl'), 'utf8').trim().split('\n'))
    await redis.call(...JSON.parse(line));
  const home = makeHome({
    'arnes.yaml': stringify({ redis: url, timezone: 'UTC' }),
    'data/home.json': `{"v":${format},"id":"this-home"}`,
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [look, send]'),
    'agents/weekly.md': agentFile('schedule: "0 9 * * 1"'),
  });
  cpSync(stored('runs'), home.runs, { recursive: true });

  const fleet = await startFleet(home, { standIn: 'm', script, clock: settableClock('2026-12-25T20:00:00') });
  expect([await redis.hget('arnes:meta', 'v'), JSON.parse(home.read('data/home.json'))]).toEqual([
    '3',
    { v: 3, id: 'this-home' },
  ]);
  const traceOf = async (task) =>
    fleet.traceWhenEnded(await fleet.begin('a', task, { route: 'queued', id: task }));
  return { redis, home, fleet, traceOf };
}

// One run is archived, one in the middle of a write, and one queued.
test('a home in format 1 opens whole: its runs, ids, spending and schedules all go on', async () => {
  const { redis, home, fleet, traceOf } = await upgradeFrom(1, () => 'Done.');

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
});

// One run is archived; one has been compacted, and has money reserved for a model call; an agent is paused.
test('a home in format 2 opens whole: a compacted run goes on from its digest', async () => {
  const { home, fleet, traceOf } = await upgradeFrom(2, ({ step, task }) => `Step ${step}. ${task}`);

  expect((await traceOf('Archived.')).steps).toMatchObject([{ tokensIn: 1000, costUsd: 0.01, sections: {} }]);
  const { run, tools } = await traceOf('Compacted.');
  expect([run.outcome, run.costUsd, tools, home.lines('ledger')]).toEqual([
    'done',
    0.06839,
    ['look', 'send'],
    [],
  ]);
  expect(run.output).toMatch(/^Step 5\. Compacted\..*send {"what":"once"}.*3 times.*different approach/s);
  expect(await fleet.status()).toMatchObject({ spentTodayUsd: 0.07839, agents: [{}, { paused: true }] });
});
