import type { History } from '../../src/journal/history.ts';
import { type Trace, toTrace } from '../../src/journal/trace.ts';
import { theOnly } from './ids.ts';

/** The one run whose id begins so. */
export async function findRun(history: History, prefix: string): Promise<string> {
  return theOnly(prefix === '' ? [] : await history.idsStartingWith(prefix.toLowerCase(), 5), prefix, 'run');
}

/** What the run did and why, from its journal alone; and how it was scored. */
export async function traceRun(history: History, prefix: string): Promise<Trace> {
  const runId = await findRun(history, prefix);
  const journal = await history.journal(runId);
  return toTrace(runId, journal, await history.scoresOf([{ runId, admittedAt: journal[0]?.at ?? 0 }]));
}
