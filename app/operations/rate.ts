import type { History } from '../../src/journal/history.ts';
import { addScore, SCALE } from '../../src/journal/scores.ts';
import type { Redis } from '../../src/store/connection.ts';
import { UsageError } from '../../src/system/errors.ts';
import { shortId } from '../../src/system/text.ts';
import { findRun } from './trace.ts';

const MOST_WHY_CHARS = 2000;

/** The owner's score for a run. It takes the place of their earlier one. */
export async function rateRun(
  { redis, history }: { redis: Redis; history: History },
  prefix: string,
  { score, why = '' }: { score: number; why?: string },
  now: number,
): Promise<{ runId: string; score: number; why: string }> {
  if (!Number.isInteger(score) || score < SCALE.worst || score > SCALE.best)
    throw new UsageError(`A score is a whole number from ${SCALE.worst} (bad) to ${SCALE.best} (good).`);
  if (why.length > MOST_WHY_CHARS)
    throw new UsageError(`The reason is over the limit of ${MOST_WHY_CHARS} characters.`);
  const runId = await findRun(history, prefix);
  const run = await history.run(runId);
  if (run?.state !== 'ended') throw new UsageError(`Run ${shortId(runId)} has not ended yet.`);
  await addScore(redis, { at: now, runId, admittedAt: Date.parse(run.admittedAt), by: 'owner', score, why });
  return { runId, score, why };
}
