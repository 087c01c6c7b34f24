import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { homeBell } from '../../src/config/home-watch.ts';
import { hasWork } from '../../src/store/activity.ts';
import { chore } from '../../src/system/chore.ts';
import { pause } from '../../src/system/timing.ts';
import { launch, ROOT } from '../support/cli.ts';
import { calls, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

test('a chore rests until its bell rings, hears a ring in mid-round, and tries a failed round again', async () => {
  const [rounds, errors, held] = [[], [], gate()];
  let ring;
  const bell = (listener) => {
    ring = listener;
    return () => rounds.push('left');
  };
  const service = chore(
    { everyMs: 0, bells: [bell], onError: ({ message }) => errors.push(message) },
    async () => {
      rounds.push(rounds.length + 1);
      if (rounds.length === 2) await held.pass();
      if (rounds.length === 3) throw new Error('no luck');
    },
  );
  /** A chore that did not rest would have gone round again within these turns of the event loop. */
  const settled = async () => {
    for (let turns = 0; turns < 10; turns++) await pause(0).then(() => setImmediate());
    return rounds;
  };

  expect(await settled()).toEqual([1]);
  ring();
  expect(await settled()).toEqual([1, 2]);
  ring();
  held.open();
  expect([await settled(), errors]).toEqual([[1, 2, 3, 4], ['no luck']]);
  await service.stop();
  expect(rounds).toEqual([1, 2, 3, 4, 'left']);
});

test.each([
  [0, []],
  [60_000, ['Connection is closed.']],
])('a round that fails during a stop with %i ms of patience is reported as %j', async (patienceMs, told) => {
  const [errors, held] = [[], gate()];
  const onError = ({ message }) => errors.push(message);
  const service = chore({ everyMs: 0, bells: [], onError, patienceMs }, async () => {
    await held.pass();
    throw new Error('Connection is closed.');
  });
  const stopped = service.stop();
  held.open();
  await stopped;
  await setImmediate();
  expect(errors).toEqual(told);
});

test("the home's bell rings for an edit, also in a folder that was made or replaced since", async () => {
  const home = makeHome({ 'agents/a.md': agentFile() });
  let heard;
  onTestFinished(homeBell(home)(() => heard?.()));
  const rings = async (change) => {
    await new Promise((resolve) => {
      heard = resolve;
      change();
    });
    // The rest of that change's events come in the same turn.
    return setImmediate(true);
  };

  for (const change of [
    () => writeFileSync(join(home.agents, 'a.md'), 'Edited.'),
    () => mkdirSync(home.tools),
    () => writeFileSync(join(home.tools, 'new.mjs'), ''),
    () => mkdirSync(join(home.skills, 'brew'), { recursive: true }),
    () => writeFileSync(join(home.skills, 'brew/SKILL.md'), ''),
    () => renameSync(home.agents, join(home.root, 'old')),
    () => mkdirSync(home.agents),
    () => writeFileSync(join(home.agents, 'b.md'), 'New.'),
  ])
    expect(await rings(change)).toBe(true);
});

test('a fleet has work while a run is under way, and none once that is archived and audited', async () => {
  const held = gate();
  const home = makeHome({ 'tools/ledger.mjs': LEDGER_TOOLS, 'agents/a.md': agentFile('tools: [send]') });
  const script = async ({ step }) => (step === 0 ? calls(['send']) : held.pass().then(() => 'Sent.'));
  const fleet = await startFleet(home, { script });

  const runId = await fleet.enqueue('a');
  expect(await hasWork(fleet.redis, Date.now())).toBe(true);
  held.open();
  await fleet.traceWhenEnded(runId);
  await expect.poll(() => hasWork(fleet.redis, Date.now())).toBe(false);
});

test('an alarm is waited for to the millisecond, and not to the next whole second', async () => {
  const home = makeHome({ 'agents/a.md': agentFile('schedule: every 1s\ntask: Go.') });
  const fleet = await startFleet(home, { script: ['Done.'] });
  const monitor = await fleet.redis.monitor();
  onTestFinished(() => monitor.disconnect());
  const waits = [];
  monitor.on('monitor', (_at, [command, key, seconds]) => {
    if (command === 'bzpopmin' && key === 'arnes:schedules:marker') waits.push(Number(seconds));
  });
  await expect.poll(() => waits.some((seconds) => !Number.isInteger(seconds))).toBe(true);
});

test.each([
  ['start', [], ['heap-growing-percent', 'no-turbo-inlining']],
  ['worker', ['--heap_growing_percent=80'], ['no-turbo-inlining']],
  ['status', [], []],
])(
  'for `%s` with %j, V8 is given the flags that the owner has not, and knows them all',
  async (command, own, set) => {
    const script = `import { flagsSet, tuneEngineFor } from '${ROOT}dist/app/cli/launch/engine.js';
    tuneEngineFor(process.argv[2]);
    console.log(flagsSet.join(' '));`;
    const { stdout, stderr } = await launch([process.execPath, ...own, '--input-type=module', '-', command], {
      input: script,
    }).ended;
    expect([stdout.match(/heap-growing-percent|no-turbo-inlining/g) ?? [], stderr]).toEqual([set, '']);
  },
);
