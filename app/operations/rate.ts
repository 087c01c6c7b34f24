import { addScore, SCALE } from '../../src/journal/scores.ts';
import { Obstacle, UsageError } from '../../src/system/errors.ts';
import { shortId } from '../../src/system/text.ts';
import type { Fleet } from './fleet.ts';
import { findRun } from './trace.ts';

const MOST_WHY_CHARS = 2000;

/** The owner's score for a run. It takes the place of their earlier one. */
export async function rateRun(
  { redis, history, setup }: Pick<Fleet, 'redis' | 'history' | 'setup'>,
  prefix: string,
  { score, why = '' }: { score: number; why?: string },
): Promise<{ runId: string; score: number; why: string }> {
  if (!Number.isInteger(score) || score < SCALE.worst || score > SCALE.best)
    throw new UsageError(`A score is a whole number from ${SCALE.worst} (bad) to ${SCALE.best} (good).`);
  if (why.length > MOST_WHY_CHARS)
    throw new UsageError(`The reason is over the limit of ${MOST_WHY_CHARS} characters.`);
  const runId = await findRun(history, prefix);
  const run = await history.run(runId);
  if (run?.state !== 'ended') throw new Obstacle(`Run ${shortId(runId)} has not ended yet.`);
  const rated = { runId, score, why: setup.redact(why) };
  await addScore(redis, { at: setup.clock(), admittedAt: Date.parse(run.admittedAt), by: 'owner', ...rated });
  return rated;
}
