/** The queues as Bull Board sees them. */
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { Queue } from 'bullmq';
import type { Redis } from '../src/store/connection.ts';
import type { Service } from '../src/system/service.ts';
import type { Logger } from '../src/telemetry/log.ts';
import { logQuietly, queueOptions, RUNS } from './run-queue.ts';
import { SCHEDULES } from './scheduler.ts';

const DESCRIPTIONS = {
  [RUNS]:
    'A job for each run that wants a worker. One that waits for its turn or for an approval is delayed.',
  [SCHEDULES]: 'An alarm for the next due time of each schedule.',
};

export function viewQueues(redis: Redis, log: Logger): Service & { adapters: BullMQAdapter[] } {
  const options = { ...queueOptions(redis), skipMetasUpdate: true };
  const views = Object.entries(DESCRIPTIONS).map(([name, description]) => {
    const queue = new Queue(name, options).on('error', logQuietly(log));
    return { queue, adapter: new BullMQAdapter(queue, { description, readOnlyMode: true }) };
  });
  return {
    adapters: views.map(({ adapter }) => adapter),
    async stop() {
      await Promise.all(views.map(({ queue }) => queue.close()));
    },
  };
}
