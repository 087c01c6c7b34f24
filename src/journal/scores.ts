/** What a judge, or the owner, thinks of an ended run. A score waits in Redis until the hub files it beside its run. */
import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { z } from 'zod';
import type { Redis } from '../store/connection.ts';
import { FORMAT, parseStored, refuseNewer } from '../store/format.ts';
import { keys } from '../store/keys.ts';
import { ifExists, propertyOf } from '../system/errors.ts';
import { syncFolder } from '../system/files.ts';
import { parseJson } from '../system/text.ts';

export const SCALE = { worst: 1, best: 5 };

const scoreSchema = z.object({
  v: z.number(),
  at: z.number(),
  runId: z.string(),
  /** Its run's, which says in which day it is filed. */
  admittedAt: z.number(),
  by: z.enum(['judge', 'owner']),
  score: z.number(),
  why: z.string(),
  /** Of a judge. */
  model: z.string().optional(),
  costUsd: z.number().optional(),
  /** A digest of the judge's criteria and models. Scores under different ones cannot be compared. */
  rubric: z.string().optional(),
});

export type Score = z.infer<typeof scoreSchema>;

export async function addScore(redis: Redis, score: Omit<Score, 'v'>): Promise<void> {
  await redis.rpush(keys.scores, JSON.stringify({ v: FORMAT, ...score }));
}

export async function waitingScores(redis: Redis): Promise<Score[]> {
  return (await redis.lrange(keys.scores, 0, -1)).map((json) => parseStored(scoreSchema, json, 'A score'));
}

/** A run has one score of each kind, the last one given. So filing a score twice is harmless. */
export const standingScores = (scores: Score[]): Score[] => [
  ...new Map(scores.map((score) => [`${score.runId} ${score.by}`, score])).values(),
];

/** Resolves once they are on disk. Each write begins a line, so one that a power cut tore spoils no other. */
export async function fileScores(path: string, scores: Score[]): Promise<void> {
  const file = await open(path, 'a', 0o600);
  try {
    await file.appendFile(`\n${scores.map((score) => JSON.stringify(score)).join('\n')}`);
    await file.sync();
  } finally {
    await file.close();
  }
  await syncFolder(dirname(path));
}

/** Only the lines of the wanted runs are parsed. */
export function filedScores(path: string, isWanted: (runId: string) => boolean): Score[] {
  const lines = (ifExists(() => readFileSync(path, 'utf8')) ?? '').split('\n');
  return lines
    .filter((line) => isWanted(/"runId":"([^"]*)"/.exec(line)?.[1] ?? ''))
    .flatMap((line) => {
      const stored = parseJson(line);
      refuseNewer(propertyOf(stored, 'v'), path);
      return scoreSchema.safeParse(stored).data ?? [];
    });
}
