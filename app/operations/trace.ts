import type { History } from '../../src/journal/history.ts';
import { type Trace, toTrace } from '../../src/journal/trace.ts';
import { UsageError } from '../../src/system/errors.ts';
import { shorten } from '../../src/system/text.ts';

/** What the run did and why, from its journal alone. Any unique start of its id will do. */
export async function traceRun(history: History, prefix: string): Promise<Trace> {
  const [runId, ...others] = prefix === '' ? [] : await history.idsStartingWith(prefix.toLowerCase(), 5);
  if (runId === undefined)
    throw new UsageError(`No run's id begins with "${shorten(prefix, 40)}"; \`arnes runs\` lists them.`);
  if (others.length > 0) {
    throw new UsageError(`"${prefix}" is ambiguous: it begins ${[runId, ...others].slice(0, 5).join(', ')}.`);
  }
  return toTrace(runId, await history.journal(runId));
}
