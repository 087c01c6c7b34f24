import { summaryRequest } from '../src/context/summary.ts';
import type { Draft } from '../src/journal/events.ts';
import { consult } from './consult.ts';
import type { RunScope } from './scope.ts';

/** Has the model sum up what the digest would lose, then records the compaction. The journal keeps every step. */
export async function compact(scope: RunScope, compaction: Draft<'compacted' | 'corrected'>): Promise<void> {
  const { lease, models, signal } = scope;
  const name = lease.run.prepared?.models[lease.run.modelIndex] ?? '';
  const model = models.get(name);
  const summary = model && summaryRequest(lease.run, { name, model }, compaction.step);
  if (summary && !signal.aborted)
    await consult(scope, 'summary', { name, model, request: summary.request, estimate: summary.expected });
  if (!signal.aborted) await lease.append(compaction);
}
