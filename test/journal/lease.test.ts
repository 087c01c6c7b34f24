import { expect, test } from 'vitest';
import { setRevoked } from '../../src/governance/revocations.ts';
import { admit, MAX_LINE } from '../../src/journal/admit.ts';
import { decide } from '../../src/journal/decisions.ts';
import { claim } from '../../src/journal/lease.ts';
import { Barred, LeaseLost } from '../../src/journal/lease-errors.ts';
import { prepay, spentToday } from '../../src/journal/spending.ts';
import { readJournal } from '../../src/journal/stream.ts';
import { keys } from '../../src/store/keys.ts';
import { freshRedis } from '../support/redis.ts';

const DAY = 86_400_000;
const DONE = { outcome: 'done', reason: 'answered', detail: '', output: 'Hi.' };
const warning = (code) => ({ type: 'warned', code, detail: '' });

async function journal() {
  const redis = await freshRedis();
  const claimer = { redis, clock: Date.now, worker: 'w' };
  return {
    redis,
    admit: (runId, { agent = 'a', ...more } = {}) =>
      admit(redis, {
        runId,
        at: Date.now(),
        admitted: { type: 'admitted', agent, route: 'queued', task: 'Go.' },
        ...more,
      }),
    claim: (runId, concurrency = 1) => claim(claimer, { runId, agent: 'a', concurrency }),
    types: async (runId) => (await readJournal(redis, runId)).map(({ type, code }) => code ?? type),
  };
}

test('a worker that was given up for dead can record nothing more', async () => {
  const store = await journal();
  await store.admit('r');
  const old = await store.claim('r');
  await old.append(warning('before'));
  const current = await store.claim('r');

  await expect(old.append(warning('after'))).rejects.toThrow(LeaseLost);
  await expect(old.end(DONE)).rejects.toThrow(LeaseLost);
  await current.end(DONE);
  await expect(current.append(warning('too late'))).rejects.toThrow(LeaseLost);

  expect(await store.types('r')).toEqual(['admitted', 'claimed', 'before', 'claimed', 'ended']);
  expect(current.run).toMatchObject({ epoch: 2, warnings: ['before'] });
});

test('only admission creates a run, and an ended one cannot be claimed', async () => {
  const store = await journal();
  expect(await store.claim('r')).toBe('not_live');
  expect(await store.redis.dbsize()).toBe(0);
  await store.admit('r');
  await (await store.claim('r')).end(DONE);
  expect(await store.claim('r')).toBe('not_live');
});

test("a run is claimed only when it is among the first of its agent's line", async () => {
  const store = await journal();
  for (const runId of ['c', 'b', 'a']) await store.admit(runId);

  expect(await store.claim('b')).toBe('not_its_turn');
  expect(await store.claim('a', 2)).toBe('not_its_turn');
  await (await store.claim('b', 2)).end(DONE);
  expect(await store.claim('a', 2)).toHaveProperty('run.epoch', 1);
});

test('an append whose acknowledgement is lost with the connection is recorded once', async () => {
  const store = await journal();
  await store.admit('r');
  const lease = await store.claim('r');

  const socket = store.redis.stream;
  socket.removeAllListeners('data').once('data', () => socket.destroy());
  await Promise.all([lease.append(warning('one')), lease.append(warning('two'))]);

  expect(store.redis.stream).not.toBe(socket);
  expect(await store.types('r')).toEqual(['admitted', 'claimed', 'one', 'two']);
});

test('an append is refused if Redis has lost the event before it', async () => {
  const store = await journal();
  await store.admit('r');
  const lease = await store.claim('r');
  await lease.append(warning('lost'));
  await store.redis.xdel(keys.journal('r'), '3-0');
  await expect(lease.append(warning('next'))).rejects.toThrow(LeaseLost);
});

test('an append waits for a Redis that is full, and one that cannot be written leaves no gap', async () => {
  const store = await journal();
  await store.admit('r');
  const lease = await store.claim('r');
  await expect(lease.append({ ...warning('unwritable'), detail: 1n })).rejects.toThrow(TypeError);

  await store.redis.config('SET', 'maxmemory', 1);
  const appended = lease.append(warning('patient'));
  await expect.poll(() => store.redis.info('errorstats')).toMatch(/errorstat_(OOM|ERR)/);
  await store.redis.config('SET', 'maxmemory', 0);
  await appended;
  expect(await store.types('r')).toEqual(['admitted', 'claimed', 'patient']);
});

test('an id runs once per agent, for 7 days', async () => {
  const store = await journal();
  const at = Date.now();
  await store.admit('first', { id: 'order-17', at });

  expect(await store.admit('second', { id: 'order-17', at: at + 7 * DAY - 1 })).toEqual({
    status: 'repeated',
    runId: 'first',
    live: true,
  });
  expect(await store.admit('other', { id: 'order-17', agent: 'b', at })).toMatchObject({
    status: 'admitted',
  });
  expect(await store.admit('third', { id: 'order-17', at: at + 7 * DAY })).toEqual({
    status: 'admitted',
    runId: 'third',
  });
  expect(await store.redis.hgetall(keys.ids)).toEqual({ 'a/order-17': 'third' });
});

test('of many who claim one due time, one gets it', async () => {
  const store = await journal();
  const results = await Promise.all(
    ['x', 'y', 'z'].map((runId) => store.admit(runId, { cursor: { from: '', to: runId } })),
  );
  expect(results.map(({ status }) => status)).toEqual(['admitted', 'cursor_moved', 'cursor_moved']);
});

test('a full line refuses one more run', async () => {
  const store = await journal();
  await store.redis.zadd(
    keys.line('a'),
    ...Array.from({ length: MAX_LINE - 1 }, (_, place) => [place, `r${place}`]).flat(),
  );
  expect(await store.admit('last')).toMatchObject({ status: 'admitted' });
  expect(await store.admit('extra')).toEqual({ status: 'line_full' });
  expect(await store.types('extra')).toEqual([]);
});

test('a record from a newer version is refused', async () => {
  const store = await journal();
  await store.redis.xadd(keys.journal('r'), '1-0', 'e', JSON.stringify({ v: 99, type: 'unheard_of' }));
  await expect(store.types('r')).rejects.toThrow(/format 99.*upgrade/);
});

test('the store itself refuses a red call with no approval, with one that is used up, and of a revoked tool', async () => {
  const store = await journal();
  await store.admit('r');
  const first = await store.claim('r');
  const calls = ['c1', 'c2'].map((id) => ({ id, tool: 'wipe', args: {} }));
  const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  await first.append({ type: 'replied', model: 'm', text: '', calls, usage, costUsd: 0, latencyMs: 0 });
  const intent = (callId, risk, approvalId) => ({
    type: 'intent',
    callId,
    risk,
    retryable: false,
    approvalId,
  });
  for (const id of [undefined, 'a1'])
    await expect(first.append(intent('c1', 'red', id))).rejects.toThrow(Barred);

  const read = { untrusted: [], private: [] };
  const binding = { cause: { code: 'declared' }, read, declaration: '', files: [] };
  await first.append({ type: 'asked', approvalId: 'a1', callId: 'c1', timeoutMs: DAY, ...binding });
  await decide(store.redis, 'a1', Date.now(), { decision: 'approved', by: 'test' });
  const lease = await store.claim('r');
  await lease.append(intent('c1', 'red', 'a1'));
  await expect(lease.append(intent('c2', 'red', 'a1'))).rejects.toThrow(Barred);

  await setRevoked(store.redis, { tool: 'wipe' }, true, 0);
  await expect(lease.append(intent('c2', 'yellow'))).rejects.toThrow('revoked');
  expect((await store.types('r')).filter((type) => type === 'intent')).toHaveLength(1);
});

test('a long result takes less room in Redis than its text, and comes back as it was', async () => {
  const store = await journal();
  await store.admit('r');
  const lease = await store.claim('r');
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
  const call = { id: 'c', tool: 'look', args: {} };
  await lease.append({
    type: 'replied',
    model: 'm',
    usage,
    costUsd: 0,
    latencyMs: 0,
    text: '',
    calls: [call],
  });
  const text = `${'El ñandú cruzó la pampa. '.repeat(4000)}🦤 \ud800 \0`;
  await lease.appendResult(() => ({ type: 'result', callId: 'c', text, latencyMs: 0 }));

  const [[, [, stored]]] = await store.redis.xrevrangeBuffer(keys.journal('r'), '+', '-', 'COUNT', 1);
  expect(stored.length).toBeLessThan(0.6 * text.length);
  expect((await store.claim('r')).run.steps).toEqual(lease.run.steps);
});

test('a call outside any run is settled once, though Redis hears of it twice', async () => {
  const { redis } = await journal();
  const paid = await prepay(
    redis,
    { agent: 'a', usd: 0.5, now: Date.now() },
    { timezone: 'UTC', fleetUsd: 5 },
  );
  await paid.settle(0.1);
  await paid.settle(0.1);
  expect((await spentToday(redis, Date.now(), 'UTC')).usd).toBe(0.1);
});
