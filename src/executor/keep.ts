/** How much of a result is kept. All that is kept stays in Redis and in the heap until its run ends. */
import { allCalls, type RunState } from '../journal/run-state.ts';
import { sum } from '../system/numbers.ts';
import { count } from '../system/text.ts';
import { withoutMiddle } from '../tools/dropped.ts';

/** In characters. Once a run's results come to `run`, each further one is held to `thereafter`. */
export const KEPT = { result: 1_000_000, run: 5_000_000, thereafter: 100_000 };

/** The end of a log is often what matters in it. */
const END_SHARE = 0.1;

export function kept(text: string, run: RunState): string {
  if (text.length <= KEPT.thereafter) return text;
  const held = sum(allCalls(run).map(({ result }) => result?.text.length ?? 0));
  const limit = Math.max(KEPT.thereafter, Math.min(KEPT.result, KEPT.run - held));
  if (text.length <= limit) return text;

  const end = Math.floor(limit * END_SHARE);
  const sizes = { dropped: count(text.length - limit, 'character'), limit: count(limit, 'character') };
  // A slice would keep the whole of the large string alive, so the kept parts are copied.
  return Buffer.from(withoutMiddle(text.slice(0, limit - end), text.slice(-end), sizes)).toString();
}
