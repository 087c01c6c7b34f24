import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { listAudit, verifyAudit } from '../../app/operations/audit.ts';
import { unhalt } from '../../app/operations/halt.ts';
import { MB } from '../../src/config/size.ts';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { verifyChain } from '../../src/governance/audit/verify.ts';
import { Archive } from '../../src/journal/archive.ts';
import { storedEntry } from '../../src/journal/audit-entry.ts';
import { stamp } from '../../src/journal/events.ts';
import { keys } from '../../src/store/keys.ts';
import { roomOf } from '../../src/store/room.ts';
import { linesTo } from '../../src/telemetry/log-lines.ts';
import { cliOf } from '../support/cli.ts';
import { calls, faults, LEDGER_TOOLS, startFleet } from '../support/fleet.ts';
import { agentFile, makeHome } from '../support/home.ts';
import { freshRedis } from '../support/redis.ts';
import { hasSmallDisks, smallDisk } from '../support/small-disk.ts';
import { startTelegram } from '../support/telegram.ts';
import { startWebhook } from '../support/webhook.ts';

const SECRET = 'a-secret-of-the-webhook';

async function homeOnSmallDisk(settings = {}, files = {}) {
  const disk = await smallDisk();
  const home = makeHome({
    'arnes.yaml': stringify({ retention: { diskFloor: '8MB' }, ...settings }),
    'tools/ledger.mjs': LEDGER_TOOLS,
    'agents/a.md': agentFile('tools: ["*"]'),
    ...files,
  });
  disk.hold(home);
  return { disk, home };
}

const slowWrite = [calls(['send', { what: 'one', until: 'go' }]), 'Sent.'];

/** Resolves once the worker has asked Redis about the brakes twice, and so has acted on the first answer. */
async function looksAtBrakes(redis) {
  const monitor = await redis.monitor();
  let looks = 0;
  monitor.on('monitor', (_at, [command, key]) => {
    if (command === 'smembers' && key === keys.cancelling) looks++;
  });
  await expect.poll(() => looks).toBeGreaterThan(1);
  monitor.disconnect();
}

describe.skipIf(!hasSmallDisks)('on a disk that fills up', () => {
  test('under the floor the fleet halts between steps, refuses new work, and goes on when there is room', async () => {
    const { disk, home } = await homeOnSmallDisk({ webhooks: { a: { secret: SECRET } } });
    const fleet = await startFleet(home, { script: slowWrite, durable: true });
    const [own, queued] = [await fleet.begin('a'), await fleet.enqueue('a')];
    await expect.poll(() => home.lines('ledger')).toEqual(['send one']);

    disk.fill(5 * MB);
    await expect
      .poll(() => fleet.told('alert'))
      .toEqual([expect.stringMatching(/halted.* down to 5 MB.*12 MB is free/)]);
    expect(await fleet.status()).toMatchObject({
      halted: true,
      diskFull: expect.stringContaining(home.data),
    });
    await expect(fleet.enqueue('a')).rejects.toThrow(/^No new work is taken: the disk .* is nearly full/);
    await expect(unhalt(fleet.redis, home, Date.now())).rejects.toThrow('stays halted');
    const hook = await fleet.request('/hooks/a', {
      method: 'POST',
      headers: { Authorization: `Bearer ${SECRET}` },
    });
    expect([hook.status, hook.headers.get('Retry-After')]).toEqual([503, '60']);
    const pressed = await fleet.request('/api/agents/a/trigger', { method: 'POST' });
    expect(await pressed.text()).toContain('No new work is taken');

    // The write in flight is left to end, and a task that is in Redis already is kept.
    await fleet.redis.xadd(keys.inbox, '*', 'agent', 'a', 'task', 'Go.', 'replyTo', 'replies');
    await looksAtBrakes(fleet.redis);
    home.write('go', '');
    await expect
      .poll(async () => (await fleet.history.journal(own)).slice(-2))
      .toMatchObject([{ type: 'result' }, { type: 'suspended' }]);
    await expect.poll(async () => (await fleet.status()).agents[0].pending).toBe(3);

    disk.empty();
    const traces = await Promise.all([own, queued].map(fleet.traceWhenEnded));
    expect(traces.map((trace) => [trace.run.outcome, ...faults(trace)])).toEqual([
      ['done', 'send ok'],
      ['done', 'send ok'],
    ]);
    await expect.poll(() => fleet.redis.llen('replies')).toBe(1);
    expect(home.lines('ledger')).toHaveLength(3);
    expect(await fleet.status()).toMatchObject({ halted: false, diskFull: null });
    await fleet.allTold();
    expect([fleet.told('alert').length, fleet.told('recovery').length]).toEqual([1, 1]);
    const audited = await listAudit(fleet.redis, home, { limit: 50 });
    expect(audited.filter(({ by }) => by === 'the disk').map(({ type }) => type)).toEqual(['halt', 'unhalt']);
  });

  test('a hub that starts short of room is halted from the first: approvals stay, and due times are skipped', async () => {
    const { disk, home } = await homeOnSmallDisk();
    const script = [calls(['wipe', {}]), 'Wiped.'];
    const before = await startFleet(home, { script });
    const runId = await before.begin('a');
    const approval = await before.askedBy(runId);
    await before.stop();

    disk.fill(5 * MB);
    home.write('agents/tick.md', agentFile('schedule: every 1s'));
    const fleet = await startFleet(home, { script });
    await expect
      .poll(() => fleet.history.newest(1, 'tick'))
      .toMatchObject([
        { outcome: 'skipped', reason: 'halted', detail: expect.stringContaining('nearly full') },
      ]);
    await fleet.answer(approval, 'approved');
    await fleet.stop();
    expect(home.lines('ledger')).toEqual([]);

    // Just above the floor is not enough. A command lifts the halt too, when no hub is there to do it.
    const { arnes, json } = cliOf(home);
    disk.empty();
    disk.fill(10 * MB);
    expect((await arnes('status')).stdout).toMatch(/halted, for want of room\ndisk .*12 MB is free/);
    disk.empty();
    expect(await json('status')).toMatchObject({ halted: false });
    const after = await startFleet(home, { script });
    expect(faults(await after.traceWhenEnded(runId))).toEqual(['wipe ok']);
  });

  test('when it is full all at once, the reserve gives Redis the room to halt', async () => {
    const { disk, home } = await homeOnSmallDisk();
    const fleet = await startFleet(home, { script: ['Hi.'], durable: true });
    disk.fill();
    // This does not fit, so Redis stops, and it is sent again.
    await fleet.redis.xadd(keys.inbox, '*', 'agent', 'a', 'task', 'x'.repeat(100_000), 'replyTo', 'replies');
    await expect.poll(() => fleet.told('alert')).toContainEqual(expect.stringContaining('has halted'));
    expect((await fleet.status()).haltedBy).toBe('disk');

    disk.empty();
    await expect
      .poll(() => fleet.redis.lrange('replies', 0, -1))
      .toEqual([expect.stringContaining('"outcome":"done"')]);
    await expect.poll(() => existsSync(join(home.data, 'reserve'))).toBe(true);
  });

  test('when the reserve is taken too, Redis waits, the owner is told without it, and nothing is lost or repeated', async () => {
    const [telegram, webhook] = await Promise.all([startTelegram(), startWebhook()]);
    const { disk, home } = await homeOnSmallDisk({
      language: 'es',
      telegram: telegram.settings,
      notify: { webhook: webhook.url },
    });
    const what = 'x'.repeat(20_000);
    const fleet = await startFleet(home, {
      script: [calls(['send', { what, until: 'go' }]), 'Sent.'],
      durable: true,
    });
    const accepted = [await fleet.enqueue('a'), await fleet.enqueue('a')];
    await expect.poll(() => home.lines('ledger')).toHaveLength(1);

    const runaway = setInterval(() => disk.fill(), 5);
    onTestFinished(() => clearInterval(runaway));
    disk.fill();
    home.write('go', '');
    const told = expect.objectContaining({ text: expect.stringContaining('completamente lleno') });
    await expect.poll(() => [telegram.sent, webhook.received]).toEqual([[told], [told]]);
    const { json } = cliOf(home);
    const [status, refused] = await Promise.all([json('status'), json('enqueue', 'a', 'Go.')]);
    expect(status).toMatchObject({ halted: true, diskFull: expect.stringContaining('is full') });
    expect(refused.error).toContain('is full');

    clearInterval(runaway);
    disk.empty();
    const traces = await Promise.all(accepted.map(fleet.traceWhenEnded));
    expect(traces.map((trace) => [trace.run.outcome, ...faults(trace)])).toEqual([
      ['done', 'send ok'],
      ['done', 'send ok'],
    ]);
    expect(home.lines('ledger')).toHaveLength(2);
    await expect.poll(() => webhook.kinds()).toContain('recovery');
    expect(await verifyAudit(fleet.redis, home)).toMatchObject({ ok: true });
    expect(fleet.logged.filter(({ msg }) => msg.includes('crashed'))).toEqual([]);
  });

  test('the archive and the audit log go on from a write that was cut short', async () => {
    const [disk, redis] = await Promise.all([smallDisk('size=1m'), freshRedis()]);
    const [archive, audit] = [new Archive(join(disk.root, 'runs')), join(disk.root, 'audit')];
    const task = 'x'.repeat(6000);
    const journals = ['aa', 'bb', 'cc'].map((runId) => ({
      runId,
      events: [stamp({ type: 'admitted', agent: 'a', route: 'queued', task }, 1)],
    }));
    const record = (detail) => redis.xadd(keys.audit, '*', 'e', storedEntry({ at: 1, type: 'call', detail }));
    await record('first');
    await chainWaiting(redis, audit, 1);

    disk.fill(8192);
    await expect(archive.add(journals)).rejects.toThrow('ENOSPC');
    await record(task);
    await expect(chainWaiting(redis, audit, 1)).rejects.toThrow('ENOSPC');
    expect(await verifyChain(redis, audit)).toMatchObject({ ok: true, records: 1 });

    disk.empty();
    await record('last');
    await Promise.all([archive.add(journals), chainWaiting(redis, audit, 1)]);
    expect([...archive.newestFirst()].toReversed()).toEqual(journals);
    expect(await verifyChain(redis, audit)).toMatchObject({ ok: true, records: 3, warnings: [] });
  });

  test('the log drops the lines that do not fit, and says so on a line of its own', async () => {
    const disk = await smallDisk('size=1m');
    const file = join(disk.root, 'log');
    const descriptor = openSync(file, 'a');
    onTestFinished(() => closeSync(descriptor));
    const log = linesTo(descriptor);
    log.write('first\n');
    disk.fill();
    for (const line of ['x'.repeat(100_000), 'lost']) log.write(`${line}\n`);
    disk.empty();
    log.write('last\n');

    const [first, torn, notice, ...rest] = readFileSync(file, 'utf8').split('\n');
    expect([first, torn, ...rest]).toEqual(['first', expect.stringMatching(/^x+$/), 'last', '']);
    expect(JSON.parse(notice).msg).toBe('2 lines of this log could not be written (ENOSPC).');
  });

  test("a small disk's floor is a twentieth of it, and one that can make no more files is full", async () => {
    const [disk, home] = [await smallDisk('size=40960000,nr_inodes=24'), makeHome()];
    disk.hold(home);
    expect(roomOf(home)).toEqual({ freeBytes: 40_960_000, floorBytes: 2_048_000, isLow: false });
    for (let file = 0; file < 10; file++) writeFileSync(join(disk.root, String(file)), '');
    expect(roomOf(home)).toMatchObject({ freeBytes: 0, isLow: true });
  });
});
