import { pino } from 'pino';
import { expect, test } from 'vitest';
import { keys } from '../../src/store/keys.ts';
import { stateOf } from '../../supervisors/breaker-rules.ts';
import { createGuard, readBreaker } from '../../supervisors/breakers.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';

const [SECOND, DAY] = [1000, 86_400_000];
const ill = (kind = 'transient', blame = 'likely') => ({ kind, detail: 'down', blame });

/** One breaker, as two workers see it. */
async function breaker() {
  const { url } = await outsideRedis();
  const clients = [await clientOf(url), await clientOf(url)];
  let [now, runs] = [1e12, 0];
  const guards = clients.map((redis) =>
    createGuard({ redis, clock: () => now, log: pino({ level: 'silent' }), onClosed: async () => {} }),
  );
  const enter = async ({ route = 'queued', runId = `r${++runs}`, ...more } = {}) => {
    const guard = guards[runs % 2];
    await clients[0].hset(keys.live(runId), 'epoch', 1);
    return guard({ name: 'model:m', run: { runId, admitted: { route } }, timeoutMs: 60 * SECOND, ...more });
  };
  const call = async (health, entry) => (await enter(entry)).leave(health);
  return {
    enter,
    call,
    end: (runId) => clients[0].del(keys.live(runId)),
    state: async () => stateOf(await readBreaker(clients[0], 'model:m')),
    pass: (ms) => void (now += ms),
    open: () => call(ill('credit', 'certain')),
  };
}

test.each([
  ['3 of one kind in 60 s, among successes', [ill(), 'sound', ill(), 'sound', ill()], 10 * SECOND, 'open'],
  ['the same, more slowly', [ill(), 'sound', ill(), 'sound', ill()], 20 * SECOND, 'closed'],
  ['3 kinds in 60 s, among successes', [ill('a'), 'sound', ill('b'), 'sound', ill('c')], 0, 'closed'],
  ['3 in a row, a day apart', [ill('a'), ill('b'), ill('c')], DAY, 'open'],
  [
    '3 in a row that may be answers, and differ',
    ['a', 'b', 'c'].map((kind) => ill(kind, 'possible')),
    0,
    'closed',
  ],
  ['calls that show nothing', [ill(), undefined, undefined, ill()], 0, 'closed'],
])('%s', async (_what, healths, gapMs, expected) => {
  const { call, pass, state } = await breaker();
  for (const health of healths) pass(gapMs, await call(health));
  expect(await state()).toBe(expected);
});

test('of many callers on two workers, one is the probe; each failed probe doubles the cool-down, up to a cap', async () => {
  const { enter, open, pass, state } = await breaker();
  await open();
  const coolDowns = [];
  for (let round = 0; round < 7; round++) {
    const { waitMs } = await enter();
    coolDowns.push(waitMs / SECOND);
    pass(waitMs);
    const probes = (await Promise.all(Array.from({ length: 20 }, () => enter()))).filter(
      (answer) => answer.leave,
    );
    expect([probes.length, await state()]).toEqual([1, 'half-open']);
    await probes[0].leave(ill());
  }
  expect(coolDowns).toEqual([10, 20, 40, 80, 160, 300, 300]);
});

test('a call from before it opened does not close it', async () => {
  const { enter, open, state } = await breaker();
  const early = await enter();
  await open();
  await early.leave('sound');
  expect(await state()).toBe('open');
});

test('a probe whose worker died holds it only until its own run is back or has ended, or its time is over', async () => {
  const { enter, end, open, pass } = await breaker();
  await open();
  pass(10 * SECOND);
  await enter({ runId: 'died' });
  expect(await enter()).toHaveProperty('waitMs');
  expect(await enter({ runId: 'died' })).toHaveProperty('leave');
  await end('died');
  expect(await enter()).toHaveProperty('leave');
  pass(66 * SECOND);
  expect(await enter()).toHaveProperty('leave');
});

test('a clock that is set back does not keep it open', async () => {
  const { enter, open, pass } = await breaker();
  await open();
  pass(-5 * 365 * DAY);
  expect(await enter()).toHaveProperty('leave');
});

test('the owner sits out only the first cool-down, and a call that insists can close it', async () => {
  const { enter, call, open, pass, state } = await breaker();
  await open();
  pass(10 * SECOND);
  await call(ill());
  pass(10 * SECOND);
  expect(await enter()).toHaveProperty('waitMs');
  await call(ill(), { route: 'interactive' });
  await call('sound', { insists: true });
  expect(await state()).toBe('closed');
});
