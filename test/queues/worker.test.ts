import { Worker } from 'bullmq';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openFleet } from '../../app/runtime/fleet.ts';
import { loadSetup } from '../../app/runtime/setup.ts';
import { members } from '../../src/store/presence.ts';
import { makeHome, placeOf } from '../support/home.ts';
import { freshRedis } from '../support/redis.ts';

test('a worker that cannot start leaves no sign of life, so that another is tried', async () => {
  const redis = await freshRedis();
  const fleet = openFleet(await loadSetup(placeOf(makeHome())), redis);
  onTestFinished(() => fleet.stop());
  await fleet.queue.bull.waitUntilReady();

  // BullMQ fails so if Redis goes away in the instant in which a worker connects, which a test cannot aim at.
  const ready = vi
    .spyOn(Worker.prototype, 'waitUntilReady')
    .mockRejectedValueOnce(new Error('Connection is closed.'));
  onTestFinished(() => ready.mockRestore());
  await expect(fleet.work()).rejects.toThrow('Connection is closed.');
  expect(await members(redis)).toEqual([]);

  const worker = await fleet.work();
  expect(await members(redis)).toHaveLength(1);
  await worker.stop(Promise.resolve());
});
