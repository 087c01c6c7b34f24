import { Queue } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { decideWaiting } from '../../app/backup/decide.ts';
import { listWaiting } from '../../app/backup/waiting.ts';
import { pauseAgent, resumeAgent } from '../../app/operations/brakes.ts';
import { unhalt } from '../../app/operations/halt.ts';
import { attach } from '../../app/runtime/attach.ts';
import { DAY, HOUR } from '../../src/config/duration.ts';
import { setReminder } from '../../src/journal/reminders.ts';
import { keys } from '../../src/store/keys.ts';
import { approvalText } from '../../supervisors/alerts/approval-text.ts';
import { phrasesFor } from '../../supervisors/alerts/phrases.ts';
import { settableClock } from '../support/clock.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { NEVER, startProvider } from '../support/provider/server.ts';
import { startWebhook } from '../support/webhook.ts';
import { backupOf, restoredFrom } from './support.ts';

const TOOLS = LEDGER_TOOLS.replace(
  "tool('wipe', 'red')",
  "tool('wipe', 'red', { routes: ['interactive', 'queued'] })",
);

const homeWith = (files, settings = {}) =>
  makeHome({
    'arnes.yaml': stringify({ timezone: 'UTC', ...settings }),
    'tools/ledger.mjs': TOOLS,
    'agents/a.md': agentFile('tools: ["*"]'),
    ...files,
  });

/** A task such as `do send:x wipe:y` makes those calls in turn. One of `slow` lasts until the file `go` exists. */
const script = ({ step, task }) => {
  const [, tool, what] = [...task.matchAll(/\b(send|wipe):(\w+)/g)][step] ?? [];
  return tool ? calls([tool, { what, until: what === 'slow' ? 'go' : undefined }]) : 'Done.';
};

/** Lifts the halt, and resolves once a later run has had its turn. */
async function unhaltAndWork(fleet, home) {
  await unhalt(fleet.redis, home, fleet.setup.clock());
  await fleet.hub.fleet.queue.reconcile();
  expect((await fleet.run('a', 'Nothing.', { route: 'queued' })).run.outcome).toBe('done');
}

const decide = (fleet, decision, ...typed) => decideWaiting(fleet.hub.fleet, typed, decision);

test('unfinished runs wait beyond the halt, and go on from their last step or end, as the owner says', async () => {
  const first = homeWith();
  const fleet = await startFleet(first, { script });
  const midway = await fleet.begin('a', 'do send:one send:slow');
  const inLine = await fleet.enqueue('a', 'do send:queued');
  const unwanted = await fleet.enqueue('a', 'do send:unwanted');
  await expect.poll(() => first.lines('ledger')).toEqual(['send one', 'send slow']);

  const { home, waiting } = await restoredFrom(await backupOf(fleet));
  expect(waiting).toMatchObject([
    { id: midway, kind: 'run', about: expect.stringContaining('2 steps, did send, was in send') },
    { id: inLine, about: 'not begun: do send:queued' },
    { id: unwanted },
  ]);
  const again = await startFleet(home, { script });
  await unhaltAndWork(again, home);
  expect(home.lines('ledger')).toEqual(['send one', 'send slow']);
  for (const runId of [midway, inLine]) expect((await again.history.run(runId)).state).toBe('waiting');

  await expect(decide(again, 'resume', inLine, 'zzz')).rejects.toThrow('Nothing that waits has an id');
  await decide(again, 'drop', unwanted.slice(0, 8));
  expect((await again.history.run(unwanted)).outcome).toBe('cancelled');
  await decide(again, 'resume', inLine);
  expect((await again.traceWhenEnded(inLine)).run.outcome).toBe('done');
  await decide(again, 'resume', 'all');
  const trace = await again.traceWhenEnded(midway);
  expect(faults(trace)).toEqual(['send ok', 'send unknown']);
  expect(trace.events.map(({ detail }) => detail).join('\n')).toContain('restored from a backup');
  expect(home.lines('ledger')).toEqual(['send one', 'send slow', 'send queued']);
  expect(await listWaiting(again.redis)).toEqual([]);
});

test('an approval, granted or pending, is asked for anew, and its deadline lets nothing go on', async () => {
  const clock = settableClock();
  const first = homeWith({ 'agents/b.md': agentFile('tools: ["*"]') });
  const fleet = await startFleet(first, { script, clock });
  const own = await fleet.begin('a', 'do wipe:own');
  const ignored = await fleet.enqueue('a', 'do wipe:ignored send:next');
  const granted = await fleet.enqueue('b', 'do wipe:granted');
  const old = await Promise.all([own, ignored, granted].map(fleet.askedBy));
  await pauseAgent(fleet.hub.fleet, 'b');
  await fleet.answer(old[2], 'approved');
  const backup = await backupOf(fleet);
  await fleet.abort();

  clock.advance(3 * DAY);
  const { home, waiting } = await restoredFrom(backup, { clock });
  expect(waiting.filter(({ kind }) => kind === 'approval')).toHaveLength(3);
  const again = await startFleet(home, { script, clock });
  await again.hub.fleet.queue.reconcile();
  await resumeAgent(again.hub.fleet, 'b');
  await unhaltAndWork(again, home);
  await decide(again, 'resume', 'all');
  await expect(decide(again, 'resume', own)).rejects.toThrow('arnes approve');
  for (const approval of old) await expect(again.answer(approval, 'approved')).rejects.toThrow(/approval/i);
  expect(home.lines('ledger')).toEqual([]);

  for (const runId of [own, granted]) {
    const approval = await again.askedBy(runId);
    expect(approvalText(approval, phrasesFor('es', {}), clock())).toContain('copia de seguridad');
    await again.answer(approval, 'approved');
    expect((await again.traceWhenEnded(runId)).run.outcome).toBe('done');
  }
  clock.advance(8 * DAY);
  await unhaltAndWork(again, home);
  expect(await listWaiting(again.redis)).toMatchObject([{ id: ignored, kind: 'run' }]);
  expect(home.lines('ledger')).toEqual(['wipe own', 'wipe granted']);
});

test('due times since the backup are missed however little late, and a held run blocks no later one', async () => {
  const clock = settableClock('2027-03-01T06:00:00');
  const provider = await startProvider(() => NEVER);
  const first = homeWith(
    { 'agents/cron.md': agentFile('schedule: "0 7 * * *"\nlate: 20h\ntools: [send]\ntask: do send:cron') },
    { models: { scripted: provider.model() } },
  );
  await (await startFleet(first, { clock })).stop();
  clock.advance(HOUR);
  const fleet = await startFleet(first, { clock });
  await expect.poll(() => provider.requests).toHaveLength(1);
  const reserved = Number(await fleet.redis.hget(keys.reserved, '*'));
  expect(reserved).toBeGreaterThan(0);
  const backup = await backupOf(fleet);
  await fleet.abort();

  clock.set('2027-03-02T07:00:30');
  const { home, waiting } = await restoredFrom(backup, { clock });
  // The halt is lifted before the hub first starts, so only the restore can keep this due time from running.
  const alone = await attach({ ...placeOf(home, { clock }), settings: {} });
  await unhalt(alone.redis, home, clock());
  await alone.stop();
  const again = await startFleet(home, { script, clock });
  expect(await again.history.newest(1, 'cron')).toMatchObject([
    { outcome: 'missed', dueAt: '2027-03-02T07:00:00.000Z', detail: expect.stringContaining('backup') },
  ]);
  expect(await again.redis.hget(keys.reserved, '*')).toBe('0');
  expect(Number(await again.redis.get(keys.spent('2027-03-01')))).toBeCloseTo(reserved / 1e9, 8);
  await again.stop();

  clock.advance(24 * HOUR);
  const later = await startFleet(home, { script, clock });
  await expect.poll(() => later.history.newest(1, 'cron')).toMatchObject([{ outcome: 'done' }]);
  await decide(later, 'resume', 'runs');
  expect((await later.traceWhenEnded(waiting[0].id)).run).toMatchObject({
    outcome: 'partial',
    reason: 'late',
  });
  expect(home.lines('ledger')).toEqual(['send cron']);
});

test('tasks and messages that were on their way are set aside, and lost only if the owner drops them', async () => {
  let isDown = true;
  const hook = await startWebhook(() => (isDown ? 503 : 204));
  const clock = settableClock();
  const first = homeWith({}, { notify: { webhook: hook.url } });
  const fleet = await startFleet(first, { script, clock });
  await fleet.traceWhenEnded(await fleet.trigger('a'));
  await expect.poll(() => fleet.redis.hexists(keys.outboxErrors, 'webhook')).toBe(1);
  await fleet.abort();

  const place = { ...placeOf(first, { clock }), settings: {} };
  const alone = await attach(place);
  onTestFinished(() => alone.stop());
  const { redis } = alone;
  await redis.xadd(keys.inbox, '*', 'agent', 'a', 'task', 'do send:inbox');
  await redis.xadd(keys.telegramUpdates, '*', 'e', JSON.stringify({ type: 'command', name: 'unhalt' }));
  const queue = new Queue('runs', { connection: redis, prefix: 'arnes', skipVersionCheck: true });
  const job = await queue.add('a', { agent: 'a', task: 'do send:job' });
  await queue.add('a', { agent: 'a', task: 'do send:dropped' }, { priority: 3 });
  await queue.add('a', { agent: 'a', task: 'do send:tomorrow' }, { delay: DAY });
  await queue.close();
  const heritage = { untrusted: [], private: [], quotes: [], links: [] };
  await setReminder(redis, {
    id: 'r',
    text: 'Llamar a mamá',
    agent: 'a',
    runId: 'r',
    heritage,
    dueAt: clock() + HOUR,
  });
  const backup = await backupOf({ setup: place, redis });

  isDown = false;
  clock.advance(2 * HOUR);
  const { home, waiting } = await restoredFrom(backup, { clock });
  expect(waiting.map(({ kind, about }) => `${kind} ${about}`)).toEqual([
    'task from the inbox: do send:inbox',
    'task from Telegram: unhalt',
    `task job ${job.id}: do send:job`,
    expect.stringMatching(/^task job \d+: do send:dropped$/),
    'message to webhook: Done.',
    'message news: Llamar a mamá',
  ]);
  const again = await startFleet(home, { script, clock });
  await unhaltAndWork(again, home);
  await again.allTold();
  expect([home.lines('ledger'), hook.kinds().filter((kind) => kind !== 'digest')]).toEqual([[], []]);

  await decide(again, 'drop', waiting[1].id, waiting[3].id);
  await decide(again, 'resume', 'tasks', 'messages');
  await expect.poll(() => home.lines('ledger').toSorted()).toEqual(['send inbox', 'send job']);
  await expect.poll(() => hook.kinds().filter((kind) => kind !== 'digest')).toEqual(['report', 'reminder']);
  await expect.poll(() => again.redis.hget(`arnes:runs:${job.id}`, 'returnvalue')).toContain('"done"');
  expect(await again.redis.zcard('arnes:runs:delayed')).toBe(1);
});
