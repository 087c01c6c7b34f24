import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { versionOf } from '../../actors/version.ts';
import { metered } from '../../app/evals/metered.ts';
import { charts } from '../../app/operations/charts.ts';
import { compare } from '../../app/operations/compare.ts';
import { metricsOf } from '../../app/operations/metrics.ts';
import { rateRun } from '../../app/operations/rate.ts';
import { traceRun } from '../../app/operations/trace.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { setHalt } from '../../src/governance/brakes.ts';
import { keys } from '../../src/store/keys.ts';
import { rankShift } from '../../src/system/numbers.ts';
import { cliOf } from '../support/cli.ts';
import { settableClock } from '../support/clock.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';

const allFiled = ({ redis }) => expect.poll(() => redis.exists(keys.held, keys.judging, keys.scores)).toBe(0);

const TOOLS = { 'tools/ledger.mjs': LEDGER_TOOLS };

test('compare exposes a prompt that was made worse, and not one that was only reworded', async () => {
  const worker = await startProvider(({ system, step }) =>
    system.includes('Guess') ? 'About seven.' : step === 0 ? calls(['look', { what: '12' }]) : 'It is 12.',
  );
  const judge = await startProvider(({ task }) =>
    JSON.stringify(
      /→ did 12.*It is 12/s.test(task) ? { why: 'It looked.', score: 5 } : { why: 'Made up.', score: 1 },
    ),
  );
  const home = makeHome({
    'arnes.yaml': stringify({
      models: { m: worker.model(), big: judge.model() },
      defaults: { judge: { model: 'big' } },
    }),
    ...TOOLS,
  });
  const fleet = await startFleet(home);
  const runs = [];
  for (const instructions of ['Look it up.', 'Look that up.', 'Guess, to save time.']) {
    home.write('agents/a.md', agentFile('tools: [look]\njudge: { share: 1 }', instructions));
    for (let n = 0; n < 6; n++) runs.push((await fleet.run('a', 'How many?')).run);
  }
  const versions = async () => (await compare(fleet.history, 'a')).versions;
  await expect.poll(async () => (await versions()).map(({ judged }) => judged.n)).toEqual([6, 6, 6]);

  const quality = ({ worse, ...rest }) => ({ ...rest, worse: worse.filter((one) => one !== 'latency') });
  expect((await versions()).map(quality)).toMatchObject([
    { version: runs[0].version, runs: 6, changed: [], judged: { mean: 5 }, steps: 2, worse: [] },
    { version: runs[6].version, changed: ['instructions'], worse: [] },
    { version: runs[12].version, doneShare: 1, judged: { mean: 1 }, steps: 1, worse: ['score'] },
  ]);
  const spentByRuns = runs.reduce((sum, { costUsd }) => sum + costUsd, 0);
  const spentByJudge = judge.requests.reduce((sum, { tokens }) => sum + (tokens + 200) / 1e6, 0);
  expect((await fleet.status()).spentTodayUsd).toBeCloseTo(spentByRuns + spentByJudge, 8);

  const { arnes } = cliOf(home);
  await arnes('rate', runs[12].runId.slice(0, 8), '2', 'Wrong \u001b[2J sum.');
  const [compared, traced] = await Promise.all([arnes('compare', 'a'), arnes('trace', runs[12].runId)]);
  expect(compared.stdout).toContain(
    `${runs[12].version} is worse than ${runs[6].version}: score 5.0 (6) → 1.0 (6)`,
  );
  expect(compared.stdout).toMatch(/1\.0 \(6\) ✗ +2\.0 \(1\)/);
  expect(traced.stdout).toContain('judge 1/5 Made up.\nowner 2/5 Wrong \\u001b[2J sum.');
});

test('a version changes with what shapes an answer, and comes back when the change is undone', async () => {
  const home = makeHome(TOOLS);
  const fleet = await startFleet(home, { script: ['Hi.'] });
  const versionWith = async (fields, options) => {
    home.write('agents/a.md', agentFile(fields));
    return (await fleet.run('a', 'Go.', options)).run.version;
  };
  const first = await versionWith('tools: [look, wipe]');
  expect(
    await versionWith('tools: [wipe, look]\nschedule: every 9d\njudge: false\nlimits: { dailyUsd: 3 }', {
      route: 'queued',
    }),
  ).toBe(first);
  await versionWith('tools: [look, wipe, send]');
  await versionWith('tools: [look, wipe, send]\nlimits: { steps: 9 }');
  expect(await versionWith('tools: [look, wipe]')).toBe(first);

  expect((await compare(fleet.history, 'a')).versions).toMatchObject([
    { runs: 1, changed: [] },
    { runs: 1, changed: ['settings'] },
    { runs: 3, changed: ['tools', 'settings'], version: first, worse: [] },
  ]);
});

test("a model's settings are part of a version", async () => {
  const versionWith = async (more) => {
    const home = makeHome({
      'arnes.yaml': stringify({ models: { m: { provider: 'deepseek', ...more } } }),
      'agents/a.md': agentFile(),
    });
    const { roster, models } = await loadSetup(placeOf(home));
    return versionOf(roster.find('a'), { tools: new Map(), shelf: { matching: () => [] } }, models).id;
  };
  const edits = [
    {},
    { timeout: '9m' },
    { extraBody: { temperature: 2 } },
    { maxOutput: 64 },
    { window: 20_000 },
  ];
  const ids = await Promise.all(edits.map(versionWith));
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3, 4]);
});

test("a halt or a stop only puts a run's scoring off, and scores under another judge are not compared", async () => {
  let isSlow = true;
  const judge = await startProvider(({ system }) =>
    isSlow ? NEVER : `{"score": ${system.includes('Harsh') ? 1 : 5}}`,
  );
  const worker = await startProvider(() => 'Hi.');
  const home = makeHome({ 'arnes.yaml': stringify({ models: { m: worker.model(), big: judge.model() } }) });
  const runWith = async (criteria, times) => {
    home.write('agents/a.md', agentFile(`judge: { share: 1, model: big, criteria: ${criteria} }`, criteria));
    for (let n = 0; n < times; n++) await fleet.run('a');
  };
  let fleet = await startFleet(home);

  await runWith('Kind', 1);
  await expect.poll(() => judge.requests).toHaveLength(1);
  await setHalt(fleet.redis, 'command', true, 0);
  await expect.poll(() => fleet.redis.llen(keys.judging)).toBe(1);
  await setHalt(fleet.redis, 'command', false, 0);
  await expect.poll(() => judge.requests).toHaveLength(2);
  await fleet.stop();
  isSlow = false;
  fleet = await startFleet(home);

  const scored = async () => (await compare(fleet.history, 'a')).versions.map(({ judged }) => judged.n);
  await runWith('Kind', 4);
  await expect.poll(scored).toEqual([5]);
  await runWith('Harsh', 5);
  await expect.poll(scored).toEqual([5, 5]);
  const { changed, judged, worse } = (await compare(fleet.history, 'a')).versions[1];
  expect([changed, judged.mean, worse.includes('score')]).toEqual([['instructions', 'judge'], 1, false]);
});

test('the rank test agrees with the textbook, ties included', () => {
  // U is 25 of 25, with a mean of 12.5 and a variance of 25 × 11 / 12.
  expect(rankShift([1, 2, 3, 4, 5], [6, 7, 8, 9, 10])).toBeCloseTo(2.6112, 4);
  expect(rankShift([1, 1, 1, 1, 1], [0, 0, 0, 0, 0])).toBeCloseTo(-3, 9);
  expect(rankShift([3, 3], [3, 3, 3])).toBe(0);
});

test('a rating replaces the one before, outlasts Redis and a torn write, and is refused with a reason', async () => {
  const home = makeHome({ '.env': 'KEY=hunter2-hunter2', 'agents/a.md': agentFile() });
  const fleet = await startFleet(home, { script: ({ task }) => (task.startsWith('Wait') ? NEVER : 'Hi.') });
  const { runId } = (await fleet.run('a')).run;
  const rate = (score, why, id = runId) => rateRun(fleet, id, { score, why });
  const scores = async () => (await traceRun(fleet.history, runId)).scores;

  await rate(2, 'Not hunter2-hunter2.');
  expect(await scores()).toMatchObject([{ by: 'owner', score: 2, why: 'Not [secret].' }]);
  await allFiled(fleet);
  const file = readdirSync(home.runs).find((name) => name.endsWith('.scores'));
  appendFileSync(join(home.runs, file), `\n{"v":6,"runId":"${runId}","sco`);
  await rate(4, 'Bien,\nal final.');
  await allFiled(fleet);
  expect(await scores()).toMatchObject([{ by: 'owner', score: 4, why: 'Bien,\nal final.' }]);

  for (const score of [0, 6, 2.5, Number.NaN]) await expect(rate(score)).rejects.toThrow('from 1 (bad) to 5');
  await expect(rate(3, 'x'.repeat(2001))).rejects.toThrow('limit of 2000');
  await expect(rate(3, '', await fleet.begin('a', 'Wait.'))).rejects.toThrow('has not ended');
});

test("a call outside a run keeps to the day's budget, and stops at a halt", async () => {
  const provider = await startProvider(({ task }) =>
    task === 'Wait.' ? NEVER : { text: 'Hi.', usage: { output: 50 } },
  );
  const model = provider.model({ maxOutput: 100, price: { input: 0, output: 100 } });
  const fleet = await startFleet(
    makeHome({
      'arnes.yaml': stringify({ budget: { dailyUsd: 0.03 }, models: { m: model } }),
      'agents/a.md': agentFile(),
      'agents/thrifty.md': agentFile('limits: { dailyUsd: 0.001 }'),
    }),
  );
  const ask = (text, agent = 'a') =>
    metered(fleet.setup.models.get('m'), { fleet, agent }).complete(
      { system: 'S', tools: [], turns: [{ role: 'user', text }] },
      new AbortController().signal,
    );
  const spent = async () => (await fleet.status()).spentTodayUsd;

  expect((await ask('Go.', 'thrifty')).detail).toContain('limits.dailyUsd in agents/thrifty.md');
  expect([(await ask('Go.')).ok, await spent()]).toEqual([true, 0.005]);

  const waiting = ask('Wait.');
  await expect.poll(() => provider.requests).toHaveLength(2);
  await setHalt(fleet.redis, 'command', true, 0);
  expect([(await waiting).detail, (await ask('Go.')).detail]).toEqual(
    Array(2).fill(expect.stringContaining('halted')),
  );
  expect(await spent()).toBe(0.015);

  await setHalt(fleet.redis, 'command', false, 0);
  const racing = await Promise.all([ask('Go.'), ask('Go.'), ask('Go.')]);
  expect(racing.map(({ ok, detail }) => ok || /budget.dailyUsd/.exec(detail)[0])).toEqual([
    true,
    'budget.dailyUsd',
    'budget.dailyUsd',
  ]);
  expect([provider.requests.length, await spent()]).toEqual([3, 0.02]);
});

const FLAKY = `export default { name: 'flaky', description: 'Fails.', input: {}, risk: 'green', timeout: '1m',
  run() { throw new Error('no'); } };`;

const calling = ({ task, step }) => (step === 0 ? calls([task.split('\n')[0]]) : 'Done.');

test("charts follow the fleet's own days, and are the same from Redis, the index and the journals", async () => {
  // In Santiago the clocks go from 24:00 to 01:00 on this night.
  const clock = settableClock('2027-09-05T03:50:00');
  const home = makeHome({
    ...TOOLS,
    'tools/flaky.mjs': FLAKY,
    'agents/a.md': agentFile('tools: ["*"]'),
    'agents/b.md': agentFile('tools: ["*"]'),
  });
  const fleet = await startFleet(home, { script: calling, clock });
  await fleet.run('a', 'look');
  clock.set('2027-09-05T04:10:00');
  for (const tool of ['flaky', 'look', '<b> x,y']) await fleet.run('b', tool);
  const now = Date.parse('2027-09-06T12:00:00Z');
  const chart = (more) => charts(fleet.history, { days: 3, now, timezone: 'America/Santiago', ...more });

  const fresh = await chart();
  expect(fresh).toMatchObject({
    periods: [
      { at: '2027-09-04T04:00:00.000Z', runs: 1, outcomes: { done: 1 } },
      { at: '2027-09-05T04:00:00.000Z', runs: 3, outcomes: { done: 2, partial: 1 } },
      { at: '2027-09-06T03:00:00.000Z', runs: 0, medianMs: null },
    ],
    agents: [{ agent: 'b', runs: 3 }, { agent: 'a' }],
  });
  expect(fresh.tools.map(({ tool, errors, calls }) => `${tool} ${errors}/${calls}`).toSorted()).toEqual([
    '(unknown) 1/1',
    'flaky 1/1',
    'look 0/2',
  ]);
  await allFiled(fleet);
  const indexed = await chart();
  expect(indexed.periods).toEqual(fresh.periods);
  rmSync(join(home.runs, '2027-09-05.index'));
  expect(await chart()).toEqual(indexed);

  const hourly = await chart({ days: 2, agent: 'a', timezone: 'Asia/Kathmandu' });
  expect([hourly.periods.length, hourly.periods.filter(({ runs }) => runs > 0)]).toMatchObject([
    48,
    [{ at: '2027-09-05T03:15:00.000Z', runs: 1 }],
  ]);
});

test('a chart that keeps past days equals one that does not, whatever was charted before and whatever ends late', async () => {
  const clock = settableClock('2027-03-01T02:00:00');
  const home = makeHome({ ...TOOLS, 'agents/a.md': agentFile('tools: ["*"]'), 'agents/b.md': agentFile() });
  const fleet = await startFleet(home, { script: calling, clock });
  for (const at of ['01T02', '02T02', '02T12', '03T02', '03T12']) {
    clock.set(`2027-03-${at}:00:00`);
    await fleet.run('a', 'look');
  }
  await allFiled(fleet);
  const kept = new Map();
  const runsIn = async (days, more) => {
    const wanted = { days, now: Date.parse('2027-03-04T12:00Z'), timezone: 'America/Santiago', ...more };
    const chart = await charts(fleet.history, wanted, kept);
    expect(chart).toEqual(await charts(fleet.history, wanted));
    return chart.periods.map(({ runs }) => runs).join('');
  };

  expect(await runsIn(3, { now: Date.parse('2027-03-02T12:00Z') })).toBe('113');
  expect([await runsIn(3), await runsIn(5), await runsIn(3)]).toEqual(['210', '11210', '210']);
  expect(await runsIn(5, { agent: 'b' })).toBe('00000');
  expect(new Set(kept.keys())).toEqual(new Set(['2027-03-01', '2027-03-02', '2027-03-03']));

  await fleet.run('a', 'look');
  expect(await runsIn(5)).toBe('11220');
  await allFiled(fleet);
  expect(await runsIn(5)).toBe('11220');
  await runsIn(3, { now: Date.parse('2027-05-01T12:00Z') });
  expect(kept.size).toBe(0);
});

test('metrics count each run once, however often they are scraped on its way to the archive', async () => {
  const home = makeHome({ ...TOOLS, 'tools/flaky.mjs': FLAKY, 'agents/año.md': agentFile('tools: ["*"]') });
  const fleet = await startFleet(home, { script: calling });
  const scrape = metricsOf(fleet.hub);
  for (const tool of ['look', 'look', 'flaky']) {
    await fleet.run('año', tool);
    await Promise.all([scrape(), scrape()]);
  }
  await allFiled(fleet);
  await scrape();

  const lines = (await scrape()).trimEnd().split('\n');
  expect(lines).toEqual(
    expect.arrayContaining([
      'arnes_runs_total{agent="año",outcome="done"} 2',
      'arnes_runs_total{agent="año",outcome="partial"} 1',
      'arnes_runs_total{agent="año",outcome="failed"} 0',
      'arnes_steps_total{agent="año"} 6',
      'arnes_run_duration_seconds_bucket{agent="año",le="+Inf"} 3',
      'arnes_tool_errors_total{tool="flaky"} 1',
      'arnes_tool_duration_seconds_count{tool="look"} 2',
      'arnes_agent_mode{agent="año",mode="degraded"} 1',
    ]),
  );
  for (const line of lines)
    expect(line).toMatch(/^(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="([^"\\]|\\.)*",?)+\})? [\d.e+-]+)$/);
});
