import { expect, test } from 'vitest';
import { halt } from '../../app/operations/halt.ts';
import { faults } from '../support/fleet.ts';
import { agentFile } from '../support/home.ts';
import { startProvider } from '../support/provider/server.ts';
import { busyHub, calling } from './machines.ts';

async function onProvider(reply, settings) {
  const provider = await startProvider([reply]);
  const models = { m: provider.model({ maxOutput: 1000, price: { input: 0, output: 100 } }) };
  const files = { 'agents/a.md': agentFile('model: m'), 'agents/b.md': agentFile('model: m') };
  const hub = await busyHub({ settings: { models, defaults: { model: 'scripted' }, ...settings }, files });
  return { hub, provider };
}

test('what one machine has spent, another cannot spend', async () => {
  const { hub, provider } = await onProvider(
    { text: 'Done.', usage: { output: 1000 } },
    { budget: { dailyUsd: 0.1 } },
  );
  const first = await hub.worker();
  expect((await hub.run('a')).run).toMatchObject({ outcome: 'done', costUsd: 0.1 });
  await first.stop();

  await hub.worker();
  expect((await hub.run('b')).run.reason).toMatch(/budget/);
  expect(provider.requests).toHaveLength(1);
});

test('a breaker that one machine has opened is open on another', async () => {
  const { hub, provider } = await onProvider({ status: 401, body: { error: { message: 'Bad key.' } } });
  const first = await hub.worker();
  await hub.run('a');
  await first.stop();

  const second = await hub.worker();
  await hub.enqueue('b', 'Go.');
  await expect.poll(() => second.logged.map(({ msg }) => msg).join()).toMatch(/parked|run failed/);
  expect(provider.requests).toHaveLength(1);
});

test("an agent's next run waits for the one that another machine holds", async () => {
  const hub = await busyHub({ files: { 'agents/b.md': agentFile('tools: [send]') } });
  const first = await hub.worker(hub.copy({ settings: { concurrency: 1 } }));
  await hub.enqueue('a', calling('send', { what: 'first', until: 'go' }));
  await expect.poll(() => first.home.lines('ledger')).toEqual(['send first']);

  const second = await hub.worker(hub.copy({ settings: { concurrency: 1 } }));
  const next = await hub.enqueue('a', calling('send', { what: 'second' }));
  await hub.run('b', calling('send', { what: 'other' }));
  expect(second.home.lines('ledger')).toEqual(['send other']);

  first.home.write('go', '');
  expect((await hub.traceWhenEnded(next)).run.outcome).toBe('done');
});

test('a call that one machine asked about is made once by another, unless it names a file of the first', async () => {
  const hub = await busyHub();
  const first = await hub.worker(hub.copy({ files: { 'workspace/a/report': 'As approved.' } }));
  const runIds = [
    await hub.begin('a', calling('wipe', { what: 'all' })),
    await hub.begin('a', calling('wipe', { what: 'report' })),
  ];
  const approvals = await Promise.all(runIds.map(hub.askedBy));
  await first.stop();

  const second = await hub.worker(hub.copy({ files: { 'workspace/a/report': 'Another text.' } }));
  for (const approval of approvals) await hub.answer(approval, 'approved');
  const [plain, bound] = await Promise.all(runIds.map(hub.traceWhenEnded));
  expect(plain.run.outcome).toBe('done');
  expect(bound.steps[0].calls[0].result).toContain('workspace/a/report');
  expect([first, second].map(({ home }) => home.lines('ledger'))).toEqual([[], ['wipe all']]);
});

test.each([
  ['`halt`', (hub) => halt(hub.redis, Date.now())],
  ["the hub's STOP file", (hub) => hub.home.write('STOP', '')],
])('%s aborts a call on another machine', async (_, pull) => {
  const hub = await busyHub();
  const { home } = await hub.worker();
  const runId = await hub.begin('a', calling('send', { until: 'never' }));
  await expect.poll(() => home.lines('ledger')).toEqual(['send']);

  await pull(hub);
  const trace = await hub.traceWhenEnded(runId);
  expect([trace.run.reason, ...faults(trace)]).toEqual(['halted', 'send unknown']);
});
