import { SECOND } from '../src/config/duration.ts';
import type { Archive } from '../src/journal/archive.ts';
import { readJournal } from '../src/journal/stream.ts';
import type { Redis } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import { repeat, type Service } from '../src/system/service.ts';
import { within } from '../src/system/timing.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';

const BATCH = 32;

/** Moves ended journals to the archive. Redis lets go only of what is on disk, so a crash between the two loses nothing. */
export async function archiveEnded(redis: Redis, archive: Archive): Promise<void> {
  for (;;) {
    const runIds = await redis.lrange(keys.ended, 0, BATCH - 1);
    if (runIds.length === 0) return;
    const journals = await Promise.all(
      runIds.map(async (runId) => ({ runId, events: await readJournal(redis, runId) })),
    );
    await archive.add(journals.filter(({ events }) => events.length > 0));
    const letGo = redis.multi();
    for (const runId of runIds)
      letGo.del(keys.journal(runId)).zrem(keys.held, runId).lrem(keys.ended, 1, runId);
    await letGo.exec();
    if (runIds.length < BATCH) return;
  }
}

export function startArchiver(redis: Redis, archive: Archive, log: Logger): Service {
  let latest = Promise.resolve();
  // The archive takes one writer at a time, so each round waits for the one before.
  const round = (): Promise<void> => {
    latest = latest.then(() => archiveEnded(redis, archive)).catch(logFailure(log, 'archiving'));
    return latest;
  };
  const rounds = repeat(SECOND, round, logFailure(log, 'archiving'), 0);
  return {
    async stop() {
      await rounds.stop();
      await within(redis.status === 'ready' ? 30 * SECOND : 0, round());
    },
  };
}
