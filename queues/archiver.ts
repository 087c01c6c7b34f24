import { MINUTE, SECOND } from '../src/config/duration.ts';
import type { Archive } from '../src/journal/archive.ts';
import { readWholeJournal } from '../src/journal/stream.ts';
import { type Redis, script } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import type { Clock } from '../src/system/clock.ts';
import { repeat, type Service } from '../src/system/service.ts';
import { within } from '../src/system/timing.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';

const BATCH = 32;

/** How long a run with a call of unknown outcome stays in Redis, where a late result can still be added to it. */
const LINGER_MS = 10 * MINUTE;

const releaseScript = script(
  ['lingering', 'ended'],
  ['now'],
  `
  for _, range in ipairs({{'-inf', arg.now - ${LINGER_MS}}, {arg.now + ${LINGER_MS}, '+inf'}}) do
    for _, runId in ipairs(redis.call('ZRANGEBYSCORE', key.lingering, range[1], range[2])) do
      redis.call('RPUSH', key.ended, runId)
      redis.call('ZREM', key.lingering, runId)
    end
  end`,
);

/** Moves ended journals to the archive. Redis lets go only of what is on disk, so a crash between the two loses nothing. */
export async function archiveEnded(redis: Redis, archive: Archive): Promise<void> {
  for (;;) {
    const runIds = await redis.lrange(keys.ended, 0, BATCH - 1);
    if (runIds.length === 0) return;
    const journals = await Promise.all(
      runIds.map(async (runId) => ({ runId, events: await readWholeJournal(redis, runId) })),
    );
    await archive.add(journals.filter(({ events }) => events.length > 0));
    const letGo = redis.multi();
    for (const runId of runIds)
      letGo
        .del(keys.journal(runId), keys.lateResults(runId))
        .zrem(keys.held, runId)
        .lrem(keys.ended, 1, runId);
    await letGo.exec();
    if (runIds.length < BATCH) return;
  }
}

export function startArchiver(
  redis: Redis,
  archive: Archive,
  { clock, log }: { clock: Clock; log: Logger },
): Service {
  let latest = Promise.resolve();
  // The archive takes one writer at a time, so each round waits for the one before.
  const round = (): Promise<void> => {
    latest = latest.then(() => archiveEnded(redis, archive)).catch(logFailure(log, 'archiving'));
    return latest;
  };
  const rounds = repeat(SECOND, round, logFailure(log, 'archiving'), 0);
  const releasing = repeat(
    MINUTE,
    () => releaseScript(redis, keys, { now: clock() }),
    logFailure(log, 'archiving'),
    0,
  );
  return {
    async stop() {
      await Promise.all([rounds.stop(), releasing.stop()]);
      await within(redis.status === 'ready' ? 30 * SECOND : 0, round());
    },
  };
}
