import { expect, test } from 'vitest';
import { traceRun } from '../../app/operations/trace.ts';
import { settableClock } from '../support/clock.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';

/** The tool `t` notes each call in `made`, then does what `body` says. `n` counts its calls. */
async function fleetWith(body, steps, fields = '') {
  const home = makeHome({
    'tools/t.mjs': `import { appendFileSync, existsSync } from 'node:fs';
      import { setTimeout as sleep } from 'node:timers/promises';
      const inHome = (name) => new URL('../' + name, import.meta.url);
      const fail = (kind, message = 'it broke') => { throw Object.assign(new Error(message), { kind }); };
      let n = 0;
      export default { name: 't', description: 'D.', input: {}, risk: 'green', timeout: '1m', ${fields}
        async run(args) { n++; appendFileSync(inHome('made'), 'x\\n'); ${body} } };`,
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: [t, look, send]'),
  });
  const shown = new Set();
  const script = ({ step, tools }) => (shown.add(tools.join()), steps[step] ?? 'All went well.');
  const clock = settableClock();
  return {
    ...(await startFleet(home, { script, clock })),
    home,
    clock,
    shown,
    made: () => home.lines('made').length,
  };
}

const t = (id) => calls(['t', { id }]);

test('a tool that always throws gets one correction, is closed, stays listed, and is named in a partial run', async () => {
  const fleet = await fleetWith('throw new Error(`no disk for ${args.id}`)', [
    t('one'),
    t('two'),
    t('three'),
  ]);
  const trace = await fleet.run('a');

  expect(faults(trace)).toEqual(['t failed', 't failed', 't closed']);
  expect(trace.steps.flatMap((step) => step.calls.map(({ ok }) => ok))).toEqual([false, false, false]);
  expect([fleet.made(), [...fleet.shown]]).toEqual([2, ['look,send,t']]);
  expect(trace.run).toMatchObject({
    outcome: 'partial',
    reason: 'tool_failed',
    output: "All went well.\n\n[arnes] This run's outcome is partial: t failed: no disk for two",
  });
});

test('a write opens a closed tool again, and a read does not; the earlier failure is a footnote', async () => {
  const fleet = await fleetWith("return n <= 2 ? fail('failed') : 'ok'", [
    t(1),
    t(2),
    calls(['look']),
    t(3),
    calls(['send']),
    t(4),
  ]);
  const trace = await fleet.run('a');
  expect(faults(trace)).toEqual(['t failed', 't failed', 'look ok', 't closed', 'send ok', 't ok']);
  expect(trace.run).toMatchObject({
    outcome: 'done',
    output: 'All went well.\n\n[arnes] Some calls failed along the way. t: it broke',
  });
});

test('an answer in JSON stays JSON, and the footnote is in the detail', async () => {
  const { run } = await (
    await fleetWith("return n === 1 ? fail('failed') : 'ok'", [t(1), t(2), '{"ok": true}'])
  ).run('a');
  expect(run).toMatchObject({
    outcome: 'done',
    output: '{"ok": true}',
    detail: expect.stringContaining('t: it broke'),
  });
});

test.each([
  ['"not found"', "fail('not_found')"],
  ['a different failure each time', "fail('failed', `${9 - n} tests failing`)"],
  ['the same complaint from a tool that has worked', "return n === 1 ? 'ok' : fail('failed')"],
])('%s closes neither the tool nor its breaker', async (_what, body) => {
  const fleet = await fleetWith(body, [1, 2, 3, 4, 5].map(t));
  await fleet.run('a');
  expect(fleet.made()).toBe(5);
  expect((await fleet.status()).breakers.filter(({ state }) => state !== 'closed')).toEqual([]);
});

test.each([
  ['a transient fault of a read is retried', "return n < 3 ? fail('transient') : 'ok'", '', 3, 't ok'],
  ['up to a cap', "fail('transient')", '', 3, 't transient'],
  [
    'that of a retryable write too',
    "fail('transient')",
    "risk: 'yellow', retryable: true,",
    3,
    't transient',
  ],
  ['but not that of any other write', "fail('transient')", "risk: 'yellow',", 1, 't transient'],
  ['nor any other fault', "fail('failed')", '', 1, 't failed'],
])('%s', async (_what, body, fields, attempts, fault) => {
  const fleet = await fleetWith(body, [t(1)], fields);
  const trace = await fleet.run('a');
  expect([fleet.made(), trace.steps[0].calls[0].attempts, faults(trace)]).toEqual([
    attempts,
    attempts,
    [fault],
  ]);
});

test("a tool's breaker opens on its third failure, spares it for a while, and closes on a good probe", async () => {
  const fleet = await fleetWith("return existsSync(inHome('mended')) ? 'ok' : fail('failed')", [t(1)]);
  const next = async () => faults(await fleet.run('a'))[0];
  expect([await next(), await next(), await next(), await next()]).toEqual([
    't failed',
    't failed',
    't failed',
    't unavailable',
  ]);
  expect([fleet.made(), (await fleet.status()).breakers]).toMatchObject([
    3,
    [{ name: 'tool:t', state: 'open', detail: 'it broke' }],
  ]);

  fleet.home.write('mended', '');
  fleet.clock.advance(10_000);
  expect([await next(), (await fleet.status()).breakers]).toEqual(['t ok', []]);
});

test('a write that ignores its abort and ends long after its timeout is unknown and not retried; its result is recorded', async () => {
  const body = "while (!existsSync(inHome('go'))) await sleep(10); return 'paid'";
  const fleet = await fleetWith(body, [t(1), t(1)], "risk: 'yellow', timeout: '100ms',");
  const runId = await fleet.begin('a');
  const again = await fleet.askedBy(runId);
  expect(again.cause.code).toBe('after_unknown');
  await fleet.answer(again, 'denied');
  const trace = await fleet.traceWhenEnded(runId);
  expect([trace.run.reason, faults(trace)]).toEqual(['unknown_effect', ['t unknown', 't declined']]);

  fleet.home.write('go', '');
  await expect
    .poll(() => fleet.told('warning'))
    .toEqual([expect.stringMatching(/call of t.*has succeeded after all: paid/)]);
  const lateResults = async ({ history }) =>
    (await traceRun(history, trace.run.runId)).events.filter(({ type }) => type === 'late_result');
  expect(await lateResults(fleet)).toMatchObject([
    { detail: expect.stringMatching(/^t succeeded after .*: paid$/) },
  ]);
  expect(fleet.made()).toBe(1);

  await fleet.stop();
  fleet.clock.advance(11 * 60_000);
  const later = await startFleet(fleet.home, { script: [], clock: fleet.clock });
  await expect
    .poll(() => later.redis.keys(`*${trace.run.runId}`))
    .not.toContainEqual(expect.stringMatching(/journal|late/));
  expect(await lateResults(later)).toHaveLength(1);
  expect((await later.traceWhenEnded(trace.run.runId)).run).toEqual(trace.run);
});
