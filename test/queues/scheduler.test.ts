import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { settableClock } from '../support/clock.ts';
import { calls, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

const homeWith = (agents) =>
  makeHome({
    'arnes.yaml': 'timezone: UTC',
    'tools/ledger.mjs': LEDGER_TOOLS,
    ...Object.fromEntries(
      Object.entries(agents).map(([name, frontMatter]) => [
        `agents/${name}.md`,
        agentFile(frontMatter, `I am ${name}.`),
      ]),
    ),
  });

const bootAt = (home, time, script = ['Done.']) => startFleet(home, { script, clock: settableClock(time) });
const outcomes = async (fleet, agent) =>
  (await fleet.history.newest(1000, agent)).toReversed().map((run) => run.outcome ?? run.state);

test('a due time starts a scheduled run with the task of its file', async () => {
  const fleet = await startFleet(homeWith({ a: 'schedule: every 1s\ntask: Brief me.' }), {
    script: ({ task }) => task,
  });
  await expect
    .poll(async () => (await outcomes(fleet)).filter((outcome) => outcome === 'done').length)
    .toBeGreaterThanOrEqual(2);

  const runs = await fleet.history.newest(100);
  expect(runs.find(({ outcome }) => outcome === 'done')).toMatchObject({
    route: 'scheduled',
    output: expect.stringMatching(/^Brief me\./),
  });
  expect(new Set(runs.map(({ dueAt }) => dueAt)).size).toBe(runs.length);
});

test('a due time that passes while the hub is down runs once, or is recorded as missed', async () => {
  const home = homeWith({ a: 'schedule: "0 7 * * *"' });
  await (await bootAt(home, '2027-01-04T06:59')).stop();

  const morning = await bootAt(home, '2027-01-04T07:01');
  await expect.poll(() => outcomes(morning)).toEqual(['done']);
  await morning.stop();
  await (await bootAt(home, '2027-01-04T07:02')).stop();

  const night = await bootAt(home, '2027-01-09T21:00');
  expect(await outcomes(night)).toEqual(['done', 'missed']);
  expect((await night.history.newest(1))[0]).toMatchObject({
    reason: 'late',
    detail: expect.stringMatching(/01-05T07:00.* to .*01-09T07:00/),
  });
});

test('ten restarts while a scheduled run is active leave one run', async () => {
  const home = homeWith({ a: 'schedule: "0 7 * * *"' });
  await (await bootAt(home, '2027-01-04T06:59')).stop();
  for (let restart = 0; restart < 10; restart++) {
    const fleet = await bootAt(home, `2027-01-04T07:0${restart}`, ({ signal }) => gate().pass(signal));
    await expect.poll(() => outcomes(fleet)).toEqual(['running']);
    await fleet.abort();
  }
  const last = await bootAt(home, '2027-01-04T07:10');
  await expect.poll(() => outcomes(last)).toEqual(['done']);
});

test("last night's interrupted run does not go on at breakfast, nor cost the morning its run", async () => {
  const home = homeWith({ lights: 'schedule: "0 7,23 * * *"\ntools: [send]' });
  await (await bootAt(home, '2027-01-04T22:59')).stop();
  const night = await bootAt(home, '2027-01-04T23:00', ({ signal }) => gate().pass(signal));
  await expect.poll(() => outcomes(night)).toEqual(['running']);
  await night.abort();

  const morning = await bootAt(home, '2027-01-05T07:05', [calls(['send']), 'Done.']);
  await expect.poll(() => outcomes(morning)).toEqual(['partial', 'done']);
  expect((await morning.history.newest(2))[1]).toMatchObject({ reason: 'late', steps: 0 });
  expect(home.lines('ledger')).toEqual(['send']);
});

test('a scheduled run that was still in line when the fleet went down for the night is missed', async () => {
  const home = homeWith({ a: 'schedule: "0 23 * * *"\nlate: 1h' });
  const clock = settableClock('2027-01-04T22:00');
  const night = await startFleet(home, { script: ({ signal }) => gate().pass(signal), clock });
  await night.begin('a');
  clock.set('2027-01-04T23:00');
  await expect.poll(() => outcomes(night)).toEqual(['running', 'queued']);
  await night.abort();

  const morning = await bootAt(home, '2027-01-05T07:00');
  await expect.poll(() => outcomes(morning)).toEqual(['done', 'missed']);
});

test('the only job, due in 40 days, fires then and not before', async () => {
  const clock = settableClock('2027-01-01T00:00');
  const fleet = await startFleet(homeWith({ a: 'schedule: at 2027-02-10 00:00' }), {
    script: ['Done.'],
    clock,
  });
  await fleet.run('a');
  expect(await outcomes(fleet)).toEqual(['done']);
  const [, score] = await fleet.redis.zrange('arnes:schedules:delayed', 0, '0', 'WITHSCORES');
  // BullMQ keeps the time in all but the low 12 bits.
  expect((Number(score) / 4096 - Date.now()) / 86_400_000).toBeCloseTo(40, 1);

  clock.set('2027-02-10T00:00');
  await expect
    .poll(() => fleet.history.newest(1))
    .toMatchObject([{ outcome: 'done', dueAt: '2027-02-10T00:00:00.000Z' }]);
});

test('a long backup delays no other agent; its own due times are skipped, or with `overlap: queue` wait', async () => {
  const home = homeWith({
    backup: 'schedule: every 1s',
    sync: 'schedule: every 1s\noverlap: queue',
    check: 'schedule: every 1s',
  });
  const long = gate();
  const script = async ({ system, signal }) => (
    system.startsWith('I am check') || (await long.pass(signal)), 'Done.'
  );
  const fleet = await startFleet(home, { script });
  const firstThree = async (agent) =>
    (await outcomes(fleet, agent)).filter((outcome) => outcome !== 'missed').slice(0, 3);

  await expect
    .poll(async () => (await outcomes(fleet, 'check')).filter((outcome) => outcome === 'done').length)
    .toBeGreaterThanOrEqual(3);
  await expect.poll(() => firstThree('backup')).toEqual(['running', 'skipped', 'skipped']);
  await expect.poll(() => firstThree('sync')).toEqual(['running', 'queued', 'queued']);
  long.open();
  await expect.poll(() => firstThree('sync')).toEqual(['done', 'done', 'done']);
});

test('a schedule that is added, edited or removed takes effect without a restart', async () => {
  const home = homeWith({ a: '' });
  const fleet = await startFleet(home, { script: ['Done.'] });
  const alarms = () => fleet.redis.zcard('arnes:schedules:delayed');

  home.write('agents/a.md', agentFile('schedule: at 2099-01-01 00:00'));
  await expect.poll(alarms).toBe(1);
  home.write('agents/a.md', agentFile('schedule: every 1s'));
  await expect.poll(() => outcomes(fleet)).toContain('done');
  rmSync(`${home.agents}/a.md`);
  await expect.poll(alarms).toBe(0);
});

test('a one-off does not run again when its file, or its schedule, is gone for a moment', async () => {
  const once = `schedule: at ${new Date().toISOString()}`;
  const home = homeWith({ a: once });
  const fleet = await startFleet(home, { script: ['Done.'] });
  await expect.poll(() => outcomes(fleet)).toEqual(['done']);

  const noticed = () => fleet.logged.filter(({ msg }) => /^was re(moved|loaded)$/.test(msg)).length;
  for (const [before, frontMatter] of [undefined, once, '', once].entries()) {
    if (frontMatter === undefined) rmSync(`${home.agents}/a.md`);
    else home.write('agents/a.md', agentFile(frontMatter));
    await expect.poll(noticed).toBe(before + 1);
  }
  expect(await outcomes(fleet)).toEqual(['done']);
});

test('a hub that boots five years ahead runs its schedules once the clock is set right', async () => {
  const clock = settableClock('2032-01-04T07:00');
  const fleet = await startFleet(homeWith({ a: 'schedule: every 1s' }), { script: ['Done.'], clock });
  await expect.poll(() => outcomes(fleet)).toContain('done');

  clock.set('2027-01-04T07:00');
  const done = expect.objectContaining({ outcome: 'done', dueAt: expect.stringMatching(/^2027/) });
  await expect.poll(() => fleet.history.newest(100)).toContainEqual(done);
});
