import { expect, test } from 'vitest';
import { cliOf } from '../support/cli.ts';
import { cliHome } from '../support/cli-home.ts';
import { commandMutantOf } from '../support/mutant.ts';
import { clientOf, serverPid } from '../support/redis.ts';

test('a store that gives up is started afresh with the whole fleet, and a root that gives up exits with 1', async () => {
  // The real figures would take minutes to reach: here the store allows no restart, and the root one.
  const product = commandMutantOf(
    /restarts: (100|3),/g,
    (_all, figure) => `restarts: ${figure === '3' ? 1 : 0},`,
  );
  const fleet = await cliHome(['Done.']);
  const hub = await cliOf(fleet.home, {}, product).serve();
  const redis = await clientOf(hub.ready.redis);

  process.kill(await serverPid(redis), 'SIGKILL');
  await expect.poll(() => hub.seen.stderr).toContain('Arnés has started again after a crash');
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('done');

  process.kill(await serverPid(redis), 'SIGKILL');
  expect(await hub.ended).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/The hub gave up.*private Redis has stopped/),
  });
});

test('a private Redis that keeps dying is one alert, and one notice when it has stayed up', async () => {
  const hub = await (await cliHome([])).serve();
  const redis = await clientOf(hub.ready.redis);
  const restarts = () => hub.seen.stderr.split('private Redis was started again').length - 1;
  for (let kills = 1; kills <= 4; kills++) {
    process.kill(await serverPid(redis), 'SIGKILL');
    await expect.poll(restarts).toBe(kills);
  }
  await expect
    .poll(() => hub.seen.stderr.match(/"kind":"\w+"/g))
    .toEqual(['"kind":"alert"', '"kind":"recovery"']);
});
