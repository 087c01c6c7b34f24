import type { History } from '../../src/journal/history.ts';
import { type Trace, toTrace } from '../../src/journal/trace.ts';
import { UsageError } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';

/** The one run whose id begins so. */
export async function findRun(history: History, prefix: string): Promise<string> {
  const [runId, ...others] = prefix === '' ? [] : await history.idsStartingWith(prefix.toLowerCase(), 5);
  if (runId === undefined)
    throw new UsageError(`No run's id begins with "${shorten(prefix, 40)}"; \`arnes runs\` lists them.`);
  if (others.length > 0) {
    throw new UsageError(`"${prefix}" is ambiguous: it begins ${[runId, ...others].slice(0, 5).join(', ')}.`);
  }
  return runId;
}

/** What the run did and why, from its journal alone. */
export async function traceRun(history: History, prefix: string): Promise<Trace> {
  const runId = await findRun(history, prefix);
  return toTrace(runId, await history.journal(runId));
}
