import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { keys } from '../../src/store/keys.ts';
import { cliHome } from '../support/cli-home.ts';
import { settableClock } from '../support/clock.ts';
import { calls, gate, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';

/** Input is free and a reply is 100 tokens, so each call reserves a cent, and costs one unless it says otherwise. */
const CENT_A_CALL = { maxOutput: 100, price: { input: 0, output: 100 } };
const full = (reply = {}) => ({ text: 'Done.', usage: { output: 100 }, ...reply });

async function fleetOf(script, { dailyUsd = 5, agents = { a: '' }, model = CENT_A_CALL } = {}) {
  const provider = await startProvider(script);
  const clock = settableClock('2027-01-04T12:00:00');
  const home = makeHome({
    'arnes.yaml': stringify({
      timezone: 'America/Santiago',
      budget: { dailyUsd },
      models: { m: provider.model(model) },
    }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    ...Object.fromEntries(
      Object.entries(agents).map(([name, more]) => [
        `agents/${name}.md`,
        agentFile(`tools: [look]\n${more}`),
      ]),
    ),
  });
  const fleet = await startFleet(home, { clock });
  const unattended = async (agent = 'a') => (await fleet.traceWhenEnded(await fleet.enqueue(agent))).run;
  return { ...fleet, provider, clock, unattended };
}

const FLEET = Object.fromEntries(Array.from({ length: 58 }, (_, n) => [`agent-${n}`, '']));
const all = async (fleet, route) =>
  Promise.all(Object.keys(FLEET).map(async (agent) => (await fleet.run(agent, 'Go.', { route })).run));

test('58 agents racing for the last cents spend no more than the budget', async () => {
  const held = gate();
  const fleet = await fleetOf(() => held.pass().then(() => full()), { dailyUsd: 0.105, agents: FLEET });
  const racing = all(fleet, 'interactive');
  await expect
    .poll(async () => (await fleet.history.newest(58)).filter(({ state }) => state === 'running'))
    .toHaveLength(58);
  held.open();
  const runs = await racing;

  expect(fleet.provider.requests).toHaveLength(10);
  expect(runs.filter(({ outcome }) => outcome === 'done')).toHaveLength(10);
  expect(runs.filter(({ reason }) => reason === 'budget')).toHaveLength(48);
  expect((await fleet.status()).spentTodayUsd).toBeCloseTo(0.1, 9);
  expect(new Set(await fleet.redis.hvals(keys.reserved))).toEqual(new Set(['0']));
  await fleet.allTold();
  expect(fleet.told('warning')).toEqual([expect.stringContaining("of today's $0.1050")]);
  expect(fleet.told('alert')).toEqual([expect.stringContaining('raise budget.dailyUsd in arnes.yaml')]);
});

test('a run that is short only because others hold reservations waits its turn', async () => {
  const fleet = await fleetOf([full({ usage: { output: 1 } })], { dailyUsd: 0.05, agents: FLEET });
  expect((await all(fleet, 'queued')).map(({ outcome }) => outcome)).toEqual(Array(58).fill('done'));
});

test("48 cheap runs are stopped by the day's budget, less the owner's tenth; each starts afresh", async () => {
  const fleet = await fleetOf([full()], { dailyUsd: 0.205 });
  const runs = [];
  for (let run = 0; run < 48; run++) runs.push(await fleet.unattended());

  expect(runs.map(({ reason }) => reason)).toEqual([
    ...Array(18).fill('answered'),
    ...Array(30).fill('budget'),
  ]);
  expect(fleet.provider.requests.map(({ body }) => body.messages.length)).toEqual(Array(18).fill(2));
  expect((await fleet.run('a')).run.outcome).toBe('done');
  await fleet.allTold();
  expect(fleet.told('alert')).toHaveLength(1);
});

test("an agent's daily budget stops that agent alone", async () => {
  const fleet = await fleetOf([full()], { agents: { a: 'limits: { dailyUsd: 0.015 }', b: '' } });
  const runs = [await fleet.unattended(), await fleet.unattended(), await fleet.unattended('b')];
  expect(runs.map(({ reason }) => reason)).toEqual(['answered', 'budget', 'answered']);
  expect(runs[1].detail).toContain('raise limits.dailyUsd in agents/a.md');
});

test("a run's own limit is never passed, and the harness sums up what the money bought", async () => {
  const fleet = await fleetOf(({ step }) => full(calls(['look', { what: `page ${step}` }])), {
    agents: { a: 'limits: { usd: 0.035 }' },
  });
  const run = await fleet.unattended();
  expect(run).toMatchObject({ outcome: 'partial', reason: 'budget', costUsd: 0.03, steps: 3 });
  expect(run.output).toMatch(/did page 2.*raise limits\.usd in agents\/a\.md/s);
  expect(fleet.provider.requests).toHaveLength(3);
});

test('the reservation covers a tokenizer that makes a token of every byte', async () => {
  const script = ({ step, body }) => ({
    ...calls(['look', { what: `${step} ${'日本語'.repeat(300)}` }]),
    usage: {
      input: Buffer.byteLength(
        body.messages
          .map(({ content, tool_calls }) => content + (tool_calls?.[0].function.arguments ?? ''))
          .join(''),
      ),
      output: 1,
    },
  });
  const model = { maxOutput: 1, price: { input: 10, output: 0 } };
  for (const usd of [0.05, 0.1, 0.2, 0.35]) {
    const run = await (
      await fleetOf(script, { model, agents: { a: `limits: { usd: ${usd} }` } })
    ).unattended();
    expect(run.reason).toBe('budget');
    expect(run.costUsd).toBeLessThanOrEqual(usd);
  }
});

test.each([
  ["the run's limit", '', {}, 33_332],
  ['half of a daily budget', 'limits: { dailyUsd: 0.3 }', {}, 9999],
  ['a limit of a few cents', 'limits: { usd: 0.03 }', {}, 1999],
  [
    'no less than its thinking needs',
    'limits: { dailyUsd: 0.6 }',
    { thinking: { type: 'enabled', budget_tokens: 24_000 } },
    28_096,
  ],
])('a large maxOutput is lowered to %s', async (_what, a, extraBody, room) => {
  const fleet = await fleetOf(['Done.'], {
    agents: { a },
    model: { maxOutput: 64_000, price: { input: 0, output: 15 }, extraBody },
  });
  expect((await fleet.unattended()).outcome).toBe('done');
  expect(fleet.provider.requests[0].body.max_tokens).toBe(room);
});

test('a call that times out is charged for the reply that may have been written', async () => {
  const fleet = await fleetOf(() => NEVER, { dailyUsd: 0.015, model: { ...CENT_A_CALL, timeout: '200ms' } });
  expect((await fleet.run('a')).run).toMatchObject({ reason: 'budget', costUsd: 0.01 });
});

test('what is spent under a clock that is days behind still counts when the clock is set right', async () => {
  const fleet = await fleetOf([full()], { dailyUsd: 0.035 });
  const at = async (day) => (fleet.clock.set(`${day}T12:00:00`), (await fleet.run('a')).run.reason);
  const reasons = [
    await at('2027-01-04'),
    await at('2027-01-01'),
    await at('2027-01-01'),
    await at('2027-01-04'),
  ];
  expect(reasons).toEqual(['answered', 'answered', 'answered', 'budget']);
});

test("days follow the fleet's zone, never go back, and are not held up by a clock that was years ahead", async () => {
  const fleet = await fleetOf([full()], { dailyUsd: 0.015 });
  const at = async (time) => (fleet.clock.set(time), (await fleet.unattended()).reason);

  expect(await at('2027-01-04T12:00:00')).toBe('answered');
  expect(await at('2027-01-05T02:00:00'), 'it is still the 4th in Santiago').toBe('budget');
  expect(await at('2027-01-05T04:00:00')).toBe('answered');
  expect(await at('2027-01-04T20:00:00')).toBe('budget');
  expect(await at('2026-12-01T12:00:00')).toBe('budget');
  expect(await at('2032-01-05T12:00:00')).toBe('answered');
  expect(await at('2027-01-05T12:00:00')).toBe('budget');
  expect(await at('2027-01-06T12:00:00')).toBe('answered');
});

test('a reservation whose worker died is settled in full, once', async () => {
  const fleet = await cliHome([NEVER, full({ usage: { output: 10 } })]);
  fleet.home.write('arnes.yaml', stringify({ models: { m: fleet.provider.model(CENT_A_CALL) } }));
  const hub = await fleet.serve();
  const { runId } = await fleet.json('enqueue', 'a', 'Go.');
  await expect.poll(() => fleet.provider.requests).toHaveLength(1);
  await hub.kill('SIGKILL');
  await fleet.serve();

  expect((await fleet.traceWhenEnded(runId)).run).toMatchObject({ outcome: 'done', costUsd: 0.011 });
  expect((await fleet.json('status')).spentTodayUsd).toBe(0.011);
});

test('900 of 1,000 tokens in prompt_cache_hit_tokens are priced as cache reads', async () => {
  const usage = { prompt_tokens: 1000, prompt_cache_hit_tokens: 900, completion_tokens: 10 };
  const body = { choices: [{ message: { content: 'Done.' }, finish_reason: 'stop' }], usage };
  const fleet = await fleetOf([{ status: 200, body }], {
    model: { price: { input: 10, output: 0, cacheRead: 1 } },
  });
  expect((await fleet.unattended()).costUsd).toBe(0.0019);
  expect((await fleet.status()).spentTodayUsd).toBe(0.0019);
});
