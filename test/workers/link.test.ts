import { expect, onTestFinished, test } from 'vitest';
import { claim } from '../../src/journal/lease.ts';
import { subscribe } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { whileCutOff } from '../../src/store/link.ts';
import { announce } from '../../src/store/presence.ts';
import { cliHome } from '../support/cli-home.ts';
import { calls, faults } from '../support/fleet.ts';
import { clientOf, outsideRedis } from '../support/redis.ts';
import { startRelay } from '../support/relay.ts';
import { busyHub, calling } from './machines.ts';

async function relayTo(port) {
  const relay = await startRelay(port);
  onTestFinished(() => relay.close());
  return { ...relay, url: `redis://127.0.0.1:${relay.port}` };
}

test('a blip spoils no write', async () => {
  const hub = await busyHub();
  const relay = await relayTo(hub.server.port);
  const { home, fleet } = await hub.worker(hub.copy({ settings: { redis: relay.url } }));
  const runId = await hub.begin('a', calling('send', { until: 'go' }));
  await expect.poll(() => home.lines('ledger')).toEqual(['send']);

  relay.reset();
  await expect.poll(() => fleet.redis.status).not.toBe('ready');
  relay.heal();
  await fleet.redis.ping();
  home.write('go', '');
  expect(faults(await hub.traceWhenEnded(runId))).toEqual(['send ok']);
});

test('in a black hole a worker aborts its write and can be stopped, the only worker keeps its write, and dead connections are replaced', async () => {
  // These share one black hole, as each would take as long by itself.
  const { url, port } = await outsideRedis();
  const relay = await relayTo(port);
  const begin = async (db) => {
    const fleet = await cliHome([calls(['send', { until: 'go' }]), 'Done.'], {
      settings: { redis: `${relay.url}/${db}` },
    });
    const [worker, { runId }] = await Promise.all([fleet.serve('worker'), fleet.json('enqueue', 'a', 'Go.')]);
    await expect.poll(() => fleet.home.lines('ledger')).toEqual(['send']);
    return { ...fleet, worker, runId };
  };
  const another = await announce(await clientOf(`${url}/1`), 'worker', 'another');
  onTestFinished(() => another.stop());
  const [amongOthers, alone] = await Promise.all([begin(1), begin(2)]);
  const [redis, heard] = [await clientOf(relay.url), []];
  const listener = await subscribe(redis, 'news', (message) => heard.push(message));
  onTestFinished(() => listener.stop());

  relay.swallow();
  await new Promise((cutOff) => whileCutOff(redis, cutOff));
  await expect.poll(() => amongOthers.worker.seen.stderr).toContain('Aborting the calls in flight');
  await expect.poll(() => alone.worker.seen.stderr).toContain('Lost the connection');
  expect((await amongOthers.worker.kill('SIGTERM')).code).toBe(0);

  relay.forget();
  await expect.poll(async () => (await redis.publish('news', 'hello')) && heard).toContain('hello');
  alone.home.write('go', '');
  expect(faults(await alone.traceWhenEnded(alone.runId))).toEqual(['send ok']);
});

test('a claim that arrives after its job has gone to another worker takes nothing', async () => {
  const hub = await busyHub();
  const { home, fleet } = await hub.worker();
  const runId = await hub.begin('a', calling('send', { until: 'go' }));
  await expect.poll(() => home.lines('ledger')).toEqual(['send']);

  const ticket = `earlier:1 ${fleet.queue.bull.toKey(`run-${runId}`)}:lock`;
  expect(await claim(fleet.claimer, { runId, agent: 'a', concurrency: 1, ticket })).toBe('not_its_turn');
  home.write('go', '');
  expect(faults(await hub.traceWhenEnded(runId))).toEqual(['send ok']);
});

test('an admission that arrives again after its run was archived does not run it again', async () => {
  const hub = await busyHub();
  const { home, fleet } = await hub.worker();
  const task = { agent: 'a', task: calling('send') };
  const job = await fleet.queue.bull.add('task', task, { removeOnComplete: false });
  const own = await fleet.admissions.submit(task, 'queued');
  await expect.poll(() => home.lines('ledger')).toHaveLength(2);
  await expect.poll(() => hub.redis.zcard(keys.held)).toBe(1);

  const { runId } = (await fleet.queue.bull.getJob(job.id)).progress;
  const ofJob = { runId, jobId: job.id, jobKey: fleet.queue.bull.toKey(job.id) };
  await fleet.admissions.submit(task, 'queued', ofJob);
  await job.remove();
  await fleet.admissions.submit(task, 'queued', ofJob);
  await fleet.admissions.submit(task, 'queued', { runId: own.runId });
  expect(await hub.redis.exists(keys.journal(runId), keys.journal(own.runId))).toBe(0);
});
