import { MINUTE, SECOND } from '../src/config/duration.ts';
import type { Archive } from '../src/journal/archive.ts';
import { waitingScores } from '../src/journal/scores.ts';
import { readWholeJournal } from '../src/journal/stream.ts';
import { activityBell } from '../src/store/activity.ts';
import { type Redis, script } from '../src/store/connection.ts';
import { keys } from '../src/store/keys.ts';
import { chore } from '../src/system/chore.ts';
import type { Clock } from '../src/system/clock.ts';
import { loopService, repeat, type Service } from '../src/system/service.ts';
import { pause, within } from '../src/system/timing.ts';
import { type Logger, logFailure } from '../src/telemetry/log.ts';

/** A batch is held in memory several times over, so it is sized by the journals of the one before. */
const BATCH = { first: 4, most: 64, bytes: 512 * 1024 };

/** How long a run with a call of unknown outcome stays in Redis, where a late result can still be added to it. */
const LINGER_MS = 10 * MINUTE;

/** A command that stands in for the hub is gone by then. */
const REINDEX_AFTER_MS = 30 * SECOND;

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

/** Asked after a batch is picked, so nothing that is newer than a backup's snapshot reaches the files that it is measuring. */
const mustStandStill = async (redis: Redis): Promise<boolean> => (await redis.exists(keys.measuring)) === 1;

/** Moves ended journals to the archive. Redis lets go only of what is on disk, so a crash between the two loses nothing. */
export async function archiveEnded(redis: Redis, archive: Archive): Promise<void> {
  for (let size = BATCH.first; ; ) {
    const runIds = await redis.lrange(keys.ended, 0, size - 1);
    if (runIds.length === 0 || (await mustStandStill(redis))) return;
    const journals = await Promise.all(
      runIds.map(async (runId) => ({ runId, events: await readWholeJournal(redis, runId) })),
    );
    const bytes = await archive.add(journals.filter(({ events }) => events.length > 0));
    const letGo = redis.multi();
    for (const runId of runIds)
      letGo
        .del(keys.journal(runId), keys.lateResults(runId))
        .zrem(keys.held, runId)
        .lrem(keys.ended, 1, runId);
    await letGo.exec();
    if (runIds.length < size) return;
    size = Math.min(BATCH.most, 4 * size, Math.ceil((size * BATCH.bytes) / bytes));
  }
}

async function archiveScores(redis: Redis, archive: Archive): Promise<void> {
  const scores = await waitingScores(redis);
  if (scores.length === 0 || (await mustStandStill(redis))) return;
  await archive.addScores(scores);
  await redis.ltrim(keys.scores, scores.length, -1);
}

export function startArchiver(
  redis: Redis,
  archive: Archive,
  { clock, log }: { clock: Clock; log: Logger },
): Service {
  let latest = Promise.resolve();
  // The archive takes one writer at a time, so each write waits for the one before.
  const inTurn = (write: () => Promise<void>): Promise<void> => {
    latest = latest.then(write).catch(logFailure(log, 'archiving'));
    return latest;
  };
  const round = (): Promise<void> =>
    inTurn(async () => {
      await archiveEnded(redis, archive);
      await archiveScores(redis, archive);
    });
  const reindexing = loopService(async (signal) => {
    await pause(REINDEX_AFTER_MS, signal);
    for (const day of signal.aborted ? [] : archive.days())
      if (!signal.aborted) await inTurn(() => archive.reindex(day));
  }, 0);
  reindexing.ended.catch(logFailure(log, 'indexing the archive'));
  const rounds = chore(
    {
      everyMs: SECOND,
      bells: [activityBell(redis, clock)],
      onError: logFailure(log, 'archiving'),
      patienceMs: 0,
    },
    round,
  );
  const releasing = repeat(
    MINUTE,
    () => releaseScript(redis, keys, { now: clock() }),
    logFailure(log, 'archiving'),
    0,
  );
  return {
    async stop() {
      await Promise.all([rounds.stop(), releasing.stop(), reindexing.stop()]);
      await within(redis.status === 'ready' ? 30 * SECOND : 0, round());
    },
  };
}
