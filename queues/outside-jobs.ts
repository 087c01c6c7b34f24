/** Jobs of `{agent, task, data?}` that other programs add to the `runs` queue with BullMQ. */

import { type Job, UnrecoverableError } from 'bullmq';
import { z } from 'zod';
import { sha256 } from '../src/system/digest.ts';
import { isRecord } from '../src/system/text.ts';
import type { Admissions } from './admissions.ts';
import { ownJobId } from './run-queue.ts';

const runRef = z.object({ runId: z.string(), agent: z.string(), file: z.string().optional() });

export type RunRef = z.infer<typeof runRef>;

/** The run that a job stands for. An outside job is admitted when it is first seen, and fails if it is not valid. */
export async function runOfJob(job: Job<unknown>, jobKey: string, admissions: Admissions): Promise<RunRef> {
  const own = runRef.safeParse(job.data).data;
  if (own && job.id === ownJobId(own.runId)) return own;

  // The id follows from the job, so a job that is received again finds its run instead of making another.
  const runId = sha256(`${job.id} ${job.timestamp}`).slice(0, 16);
  const known = runRef.safeParse(job.progress).data;
  if (known?.runId === runId) return known;

  const admitted = await admissions.submit(toTask(job.data), 'queued', { runId, jobId: job.id, jobKey });
  if (admitted.status === 'refused') throw new UnrecoverableError(admitted.why);
  const run = { runId, agent: admitted.agent };
  await job.updateProgress(run);
  return run;
}

function toTask(given: unknown): unknown {
  if (!isRecord(given)) return given;
  const { agent, task, data } = given;
  return { agent, task, data: typeof data === 'string' ? data : JSON.stringify(data ?? undefined) };
}
