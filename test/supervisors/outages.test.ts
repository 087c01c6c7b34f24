import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { resumeAgent } from '../../app/operations/brakes.ts';
import { calls, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';
import { startWebhook } from '../support/webhook.ts';

const MINUTE = 60_000;
const DOWN = { status: 503, body: { error: { message: 'Service unavailable' } } };
const FLEET = Object.fromEntries(Array.from({ length: 58 }, (_, n) => [`agent-${n}`, '']));

/** Two providers of different APIs. `answers` says what each does now. The clock stands still between the test's moves. */
async function fleetOf(agents, answers, more = {}) {
  const [primary, backup] = await Promise.all(
    ['primary', 'backup'].map((name) =>
      startProvider((turn) => answers[name]?.call?.(null, turn) ?? answers[name]),
    ),
  );
  const webhook = await startWebhook();
  const home = makeHome({
    'arnes.yaml': stringify({
      timezone: 'UTC',
      budget: { dailyUsd: 100 },
      notify: { webhook: webhook.url },
      defaults: { model: ['primary', 'backup'], tools: ['*'] },
      models: { primary: primary.model(more), backup: backup.model({ api: 'anthropic', ...more }) },
    }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    ...Object.fromEntries(
      Object.entries(agents).map(([name, fields]) => [`agents/${name}.md`, agentFile(fields)]),
    ),
  });
  let now = Date.parse('2027-01-04T08:59:50Z');
  const clock = Object.assign(() => now, { advance: (ms) => void (now += ms) });
  const fleet = await startFleet(home, { clock });
  const unattended = async (agent) => (await fleet.traceWhenEnded(await fleet.enqueue(agent))).run;
  const wave = async () =>
    (await Promise.all(Object.keys(FLEET).map(unattended))).map(({ output }) => output);
  const stateOf = async (runId) => (await fleet.history.run(runId)).state;
  return { ...fleet, home, clock, primary, backup, webhook, unattended, wave, stateOf };
}

test('with the primary down, 58 agents finish on the fallback; one alert, only probes, one recovery', async () => {
  const answers = { primary: DOWN, backup: 'From the backup.' };
  const fleet = await fleetOf(FLEET, answers);
  const onBackup = Array(58).fill('From the backup.');
  expect(await fleet.wave()).toEqual(onBackup);
  expect((await fleet.status()).breakers).toMatchObject([{ name: 'model:primary', state: 'open' }]);

  const asked = fleet.primary.requests.length;
  expect([await fleet.wave(), fleet.primary.requests.length]).toEqual([onBackup, asked]);
  fleet.clock.advance(MINUTE);
  expect([await fleet.wave(), fleet.primary.requests.length]).toEqual([onBackup, asked + 1]);

  answers.primary = 'From the primary.';
  fleet.clock.advance(MINUTE);
  await fleet.wave();
  expect(await fleet.wave()).toEqual(Array(58).fill('From the primary.'));
  await fleet.stop();
  expect(fleet.webhook.received).toMatchObject([
    { kind: 'alert', text: expect.stringContaining('"primary" is down: 503 Service unavailable') },
    { kind: 'recovery', text: 'Models are answering again, after 2m.' },
  ]);
});

test('with every provider down for 20 minutes it is still one alert, and the weekly report comes afterwards', async () => {
  const answers = { primary: DOWN, backup: DOWN };
  const frequent = 'schedule: every 5m\ndeliver: []';
  const fleet = await fleetOf(
    {
      weekly: 'schedule: "0 9 * * 1"',
      ...Object.fromEntries(
        Object.keys(FLEET)
          .slice(1)
          .map((name) => [name, frequent]),
      ),
    },
    answers,
  );
  const waiting = async () =>
    (await fleet.history.newest(58)).filter(({ state }) => state === 'waiting').length;

  // The hub is restarted for each due time, which also shows that the outage and its alert outlast a restart.
  for (const minutes of [0.5, 10, 10]) {
    await fleet.stop();
    fleet.clock.advance(minutes * MINUTE);
    Object.assign(fleet, await startFleet(fleet.home, { clock: fleet.clock }));
    fleet.clock.advance(MINUTE / 2);
    await expect.poll(waiting).toBeGreaterThanOrEqual(57);
  }
  expect(await fleet.history.newest(1, 'weekly')).toMatchObject([{ outcome: null }]);

  answers.primary = 'The report.';
  await expect
    .poll(() => (fleet.clock.advance(1000), fleet.webhook.kinds()), { interval: 100 })
    .toContain('report');
  await fleet.stop();
  expect(fleet.webhook.received.filter(({ kind }) => kind !== 'summary')).toMatchObject([
    { kind: 'alert' },
    { kind: 'recovery', text: expect.stringContaining('Runs of these agents failed meanwhile: agent-') },
    { kind: 'report', agent: 'weekly', outcome: 'done', text: 'The report.' },
  ]);
});

test('a provider that dies in mid-run hands over to another API, and the write before it is not repeated', async () => {
  const fleet = await fleetOf(
    { a: '' },
    { primary: ({ step }) => (step === 0 ? calls(['send']) : DOWN), backup: ({ results }) => results[0] },
  );
  const { run, steps } = await fleet.run('a');
  expect([run.outcome, steps.map(({ model }) => model)]).toEqual(['done', ['primary', 'backup']]);
  expect(fleet.home.lines('ledger')).toEqual(['send']);
});

test.each([
  [
    'a 429 that says the credit is spent',
    { status: 429, body: { error: { message: 'No more', code: 'insufficient_quota' } } },
  ],
  ['a 402', { status: 402, body: { error: { message: 'Insufficient Balance' } } }],
])('%s falls back at once, and alerts once', async (_what, primary) => {
  const fleet = await fleetOf({ a: '' }, { primary, backup: 'Done.' });
  for (let run = 0; run < 4; run++) expect((await fleet.unattended('a')).outcome).toBe('done');
  await fleet.allTold();
  expect([fleet.primary.requests.length, fleet.told('alert')]).toEqual([
    1,
    [expect.stringContaining('"primary" needs your attention')],
  ]);
});

test('429s that ask for a short wait open no breaker and bring no alert', async () => {
  let refusals = 5;
  const limited = { status: 429, body: {}, headers: { 'retry-after-ms': '20' } };
  const fleet = await fleetOf({ a: '' }, { primary: () => (refusals-- > 0 ? limited : 'Done.') });
  expect((await fleet.unattended('a')).output).toBe('Done.');
  await fleet.allTold();
  expect([fleet.told('alert'), (await fleet.status()).breakers]).toEqual([[], []]);
});

test('when every provider times out, a scheduled run waits as long as `late` allows, fails, and the owner is told', async () => {
  const fleet = await fleetOf({ a: 'late: 10m' }, { primary: NEVER, backup: NEVER }, { timeout: '100ms' });
  const runId = await fleet.trigger('a');
  await expect.poll(() => fleet.stateOf(runId)).toBe('waiting');
  fleet.clock.advance(10 * MINUTE);

  expect((await fleet.traceWhenEnded(runId)).run).toMatchObject({
    outcome: 'failed',
    reason: 'model_failed',
    detail: expect.stringMatching(/"primary": .*no reply within 100ms.*"backup"/),
  });
  await expect.poll(() => fleet.webhook.kinds()).toEqual(['alert']);
  expect((await fleet.status()).agents).toMatchObject([{ mode: 'dead' }]);
});

test('a queued task waits for a model through a jump of the clock, but no longer than its `late` in all', async () => {
  const fleet = await fleetOf(
    { patient: 'model: primary', hasty: 'model: primary\nlate: 5s' },
    { primary: DOWN },
  );
  const [patient, hasty] = [await fleet.enqueue('patient'), await fleet.enqueue('hasty')];
  await expect.poll(() => Promise.all([patient, hasty].map(fleet.stateOf))).toEqual(['waiting', 'waiting']);
  // A wait that is cut short is not charged in full.
  await resumeAgent(fleet.hub.fleet, 'hasty');
  await expect
    .poll(() => fleet.logged.filter(({ runId, msg }) => runId === hasty && msg.startsWith('parked')).length)
    .toBeGreaterThan(1);
  await expect.poll(() => fleet.stateOf(hasty)).toBe('waiting');
  const asked = fleet.primary.requests.length;
  fleet.clock.advance(600 * MINUTE);

  expect((await fleet.traceWhenEnded(hasty)).run).toMatchObject({
    outcome: 'failed',
    reason: 'model_failed',
  });
  await expect.poll(() => fleet.primary.requests.length).toBeGreaterThan(asked);
  expect(await fleet.history.run(patient)).toMatchObject({ outcome: null });
});

test('requests that are rejected in different words are different incidents', async () => {
  const primary = ({ task }) => ({ status: 400, body: { error: { message: task.split('\n')[0] } } });
  const fleet = await fleetOf({ a: 'model: primary', b: 'model: primary', c: 'model: primary' }, { primary });
  for (const [agent, words] of Object.entries({
    a: 'Retired (req 1).',
    b: 'Retired (req 2).',
    c: 'Bad image.',
  }))
    await fleet.traceWhenEnded(await fleet.enqueue(agent, words));
  await fleet.allTold();
  expect(fleet.told('alert').map((text) => text[0])).toEqual(['a', 'c']);
});

test('a halt ends a parked `trigger`, for which the owner is waiting', async () => {
  const fleet = await fleetOf({ a: 'model: primary\nlate: 1h' }, { primary: DOWN });
  const runId = await fleet.trigger('a');
  await expect.poll(() => fleet.stateOf(runId)).toBe('waiting');
  fleet.home.write('STOP', '');
  expect((await fleet.traceWhenEnded(runId)).run.reason).toBe('halted');
});

test("the owner's run goes ahead of a parked one, asks despite the breaker, and its success frees the other", async () => {
  const answers = { primary: DOWN };
  const fleet = await fleetOf({ a: 'model: primary' }, answers);
  const [parked, behind] = [await fleet.enqueue('a'), await fleet.enqueue('a')];
  await expect.poll(() => fleet.stateOf(parked)).toBe('waiting');
  expect((await fleet.run('a')).run.outcome).toBe('failed');
  expect(await fleet.stateOf(behind)).toBe('queued');

  answers.primary = 'Done.';
  expect((await fleet.run('a')).run.outcome).toBe('done');
  for (const runId of [parked, behind]) expect((await fleet.traceWhenEnded(runId)).run.outcome).toBe('done');
});

test("an agent's open breaker skips its due times and holds its tasks, until a probe or `resume`", async () => {
  const rejected = { status: 400, body: { error: { message: 'Bad schema' } } };
  const answers = { primary: rejected };
  const fleet = await fleetOf({ a: 'model: primary\nschedule: "0 9 * * *"', b: 'model: primary' }, answers);
  const held = {};
  for (const agent of ['a', 'b']) {
    for (let run = 0; run < 3; run++) expect((await fleet.unattended(agent)).outcome).toBe('failed');
    held[agent] = await fleet.enqueue(agent);
    await expect.poll(() => fleet.stateOf(held[agent])).toBe('waiting');
  }
  fleet.clock.advance(15_000);
  await expect
    .poll(() => fleet.history.newest(1, 'a'))
    .toMatchObject([{ outcome: 'skipped', reason: 'breaker' }]);
  expect((await fleet.run('a')).run.reason).toBe('model_failed');
  expect(fleet.primary.requests).toHaveLength(7);

  answers.primary = 'Done.';
  await resumeAgent(fleet.hub.fleet, 'b');
  expect((await fleet.traceWhenEnded(held.b)).run.outcome).toBe('done');
  fleet.clock.advance(MINUTE);
  expect((await fleet.traceWhenEnded(held.a)).run.outcome).toBe('done');
  await fleet.stop();
  expect(fleet.webhook.kinds()).toEqual(['alert', 'recovery']);
});
