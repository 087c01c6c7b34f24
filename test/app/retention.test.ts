import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { resumeAgent } from '../../app/operations/brakes.ts';
import { DAY } from '../../src/config/duration.ts';
import { retentionSettings } from '../../src/config/retention.ts';
import { formatSize } from '../../src/config/size.ts';
import { chainWaiting } from '../../src/governance/audit/chain.ts';
import { auditFiles } from '../../src/governance/audit/records.ts';
import { pruneAudit } from '../../src/governance/audit/retention.ts';
import { verifyChain } from '../../src/governance/audit/verify.ts';
import { setPaused } from '../../src/governance/brakes.ts';
import { Archive } from '../../src/journal/archive.ts';
import { storedEntry } from '../../src/journal/audit-entry.ts';
import { pruneRuns } from '../../src/journal/retention.ts';
import { keys } from '../../src/store/keys.ts';
import { repeat } from '../../src/system/service.ts';
import { backupOf, restoredFrom } from '../backup/support.ts';
import { cliOf } from '../support/cli.ts';
import { settableClock } from '../support/clock.ts';
import { startFleet } from '../support/fleet.ts';
import { agentFile, makeHome, placeOf } from '../support/home.ts';
import { freshRedis } from '../support/redis.ts';

const WEEK = 7 * DAY;

test('with no settings, runs are kept for 90 days and the audit log for ever', () => {
  expect(retentionSettings.parse({})).toEqual({ runs: 90 * DAY, audit: Infinity });
  expect(retentionSettings.parse({ runs: 'forever', audit: '365d' })).toEqual({
    runs: Infinity,
    audit: 365 * DAY,
  });
});

test.each([
  ['500MB', 500e6, '500 MB'],
  ['1,5 gb', 1.5e9, '1.5 GB'],
  ['2GiB', 2 * 1024 ** 3, '2.1 GB'],
])('a floor of %s is understood', (diskFloor, bytes, shown) => {
  expect(retentionSettings.parse({ diskFloor }).diskFloor).toBe(bytes);
  expect(formatSize(bytes)).toBe(shown);
});

test.each([
  [{ diskFloor: 500 }, 'expected a size such as 500MB or 2GB'],
  [{ diskFloor: '1,500MB' }, 'expected a size such as 500MB or 2GB'],
  [{ diskFloor: '10kB' }, 'must be at least 1MB'],
  [{ runs: 90 }, 'expected a duration such as 90d, or forever'],
  [{ audit: '6m' }, 'must be at least 1d'],
])('%j is refused', (settings, message) => {
  expect(retentionSettings.safeParse(settings).error.issues).toMatchObject([{ message }]);
});

test('old runs go, and what lives on does not point at them', async () => {
  const clock = settableClock('2031-03-01T12:00');
  const files = Object.fromEntries(
    ['daily', 'rare', 'held'].map((name) => [`agents/${name}.md`, agentFile()]),
  );
  const home = makeHome({ 'arnes.yaml': 'retention: { runs: 1d }', ...files });
  const archive = new Archive(home.runs);
  const before = await startFleet(home, { script: ['Hi.'], clock });
  const old = (await before.run('rare', 'Call me Ana.', { thread: 'kept' })).run.runId;
  clock.advance(DAY);
  await setPaused(before.redis, 'held', true, clock());
  const unfinished = await before.enqueue('held');
  for (const ms of [0, WEEK, WEEK, WEEK]) {
    clock.advance(ms);
    await before.run('daily');
  }
  const kept = ({ redis }) =>
    Promise.all([
      redis.keys(keys.thread('*')).then(([key]) => redis.hgetall(key)),
      redis.lrange(keys.days, 0, -1),
    ]);
  const threadAndDays = await kept(before);
  await before.stop();

  const fleet = await startFleet(home, { script: ['Hi.'], clock });
  const rare = async () => (await fleet.status()).agents.find(({ name }) => name === 'rare');
  await expect
    .poll(rare)
    .toMatchObject({ mode: 'normal', lastRunId: null, lastRunAt: expect.stringMatching(/^2031-03-01/) });
  expect(archive.days()).toEqual(['2031-03-23', '2031-03-16']);
  expect(await kept(fleet)).toEqual(threadAndDays);
  const paths = ['runs', 'charts?days=30', 'agents/rare/versions', `runs/${unfinished}`, `runs/${old}`];
  const answers = await Promise.all(paths.map((path) => fleet.request(`/api/${path}`)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200, 404]);
  expect((await cliOf(home).arnes('status')).stdout).toMatch(/rare .*\(pruned\)/);

  // It was admitted three weeks ago, and its age counts from now.
  await resumeAgent(fleet.hub.fleet, 'held');
  await expect.poll(() => archive.days()).toContain('2031-03-02');
  await expect.poll(() => fleet.redis.zscore(keys.held, unfinished)).toBeNull();
  await pruneRuns(fleet.redis, archive, clock(), DAY);
  expect(await fleet.history.run(unfinished)).toMatchObject({ outcome: 'done' });
  await pruneRuns(fleet.redis, archive, clock() + 2 * DAY, DAY);
  expect(await fleet.history.run(unfinished)).toBeUndefined();
});

describe('the audit log', () => {
  const NOW = 6 * WEEK;

  /** Two records in each of six weeks. */
  async function sixWeeks() {
    const [redis, home] = [await freshRedis(), makeHome()];
    const folder = home.audit;
    const add = async (at) => {
      await redis.xadd(keys.audit, '*', 'e', storedEntry({ at, type: 'call', tool: 'send' }));
      await chainWaiting(redis, folder, at);
    };
    for (let week = 0; week < 6; week++) for (const day of [0, DAY]) await add(week * WEEK + day);
    const prune = async (now, keepMs) => {
      const auditor = repeat(10, () => chainWaiting(redis, folder, now), expect.unreachable);
      await pruneAudit(redis, folder, now, keepMs).finally(() => auditor.stop());
    };
    const firsts = () => auditFiles(folder).map((file) => Number.parseInt(file, 10));
    return { redis, home, folder, add, prune, firsts, verify: () => verifyChain(redis, folder) };
  }

  test('loses its old weeks, says so, and still holds', async () => {
    const { prune, firsts, verify } = await sixWeeks();
    await prune(NOW, Infinity);
    expect(firsts()).toEqual([1, 3, 5, 7, 9, 11]);
    await prune(NOW, 3 * WEEK);
    expect(firsts()).toEqual([5, 7, 9, 11, 13]);
    expect(await verify()).toMatchObject({ ok: true, pruned: 4, records: 9, warnings: [] });
  });

  test('holds in a backup, also one that is being read when its files go', async () => {
    const { redis, home, prune } = await sixWeeks();
    const srem = redis.srem.bind(redis);
    // That is the snapshot's last command.
    vi.spyOn(redis, 'srem').mockImplementationOnce((...args) =>
      prune(NOW, 3 * WEEK).then(() => srem(...args)),
    );
    const { audit } = await restoredFrom(await backupOf({ setup: placeOf(home), redis }));
    expect(audit).toMatchObject({ ok: true, pruned: 4, warnings: [] });
  });

  test('is not emptied by a clock that is years ahead', async () => {
    const { prune, firsts } = await sixWeeks();
    await prune(NOW + 2000 * DAY, 4 * WEEK);
    expect(firsts().slice(0, 5)).toEqual([3, 5, 7, 9, 11]);
  });

  test('holds when a crash has left a file that was to go', async () => {
    const { folder, prune, verify } = await sixWeeks();
    const second = join(folder, auditFiles(folder)[1]);
    const text = readFileSync(second);
    await prune(NOW, 3 * WEEK);
    writeFileSync(second, text);
    expect(await verify()).toMatchObject({ ok: true, pruned: 2 });
  });

  test('shows a file that retention did not remove, and is then kept whole', async () => {
    const { folder, prune, firsts, verify } = await sixWeeks();
    await prune(NOW, 3 * WEEK);
    rmSync(join(folder, auditFiles(folder)[0]));
    expect((await verify()).flaw).toMatchObject({ kind: 'removed', record: 5 });
    await expect(prune(NOW, WEEK)).rejects.toThrow('kept whole, as its chain is broken');
    expect(firsts()[0]).toBe(7);
  });

  test('does not fork when a Redis that is behind would begin a new week', async () => {
    const { redis, add, verify } = await sixWeeks();
    const head = await redis.get(keys.auditHead);
    await add(5 * WEEK + 2 * DAY);
    await redis.set(keys.auditHead, head);
    await add(NOW);
    expect(await verify()).toMatchObject({
      ok: true,
      warnings: [expect.stringContaining('cannot be vouched for')],
    });
  });
});
