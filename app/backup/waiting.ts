/** All that waits for the owner since a restore, as one list. */
import { allCalls, awaitedCall, isWriteMade, openCalls, type RunState } from '../../src/journal/run-state.ts';
import type { Redis } from '../../src/store/connection.ts';
import { keys } from '../../src/store/keys.ts';
import { count, oneLine, tally } from '../../src/system/text.ts';
import { countHeldRuns, heldRuns } from './held-runs.ts';
import { readSetAside } from './set-aside.ts';

export interface Waiting {
  /** Of a run, or of one that waits for an approval, it is the run's. */
  id: string;
  kind: 'run' | 'approval' | 'task' | 'message';
  agent: string | null;
  about: string;
  approvalId?: string;
}

export async function listWaiting(redis: Redis): Promise<Waiting[]> {
  const waiting: Waiting[] = [];
  for await (const some of heldRuns(redis)) {
    for (const { run, live } of some) {
      const [kind, approvalId] = [live.asked ? 'approval' : 'run', live.asked] as const;
      const about = `${approvalId ? `${approvalId} for ${awaitedCall(run)?.tool}` : progressOf(run)}: ${oneLine(run.admitted.task, 200)}`;
      waiting.push({ id: run.runId, kind, agent: run.admitted.agent, about, approvalId });
    }
  }
  for (const { place: _place, ...item } of await readSetAside(redis)) waiting.push(item);
  return waiting;
}

export const countWaiting = async (redis: Redis): Promise<number> =>
  (await countHeldRuns(redis)) + (await redis.hlen(keys.setAside));

function progressOf(run: RunState): string {
  if (run.startedAt === undefined) return 'not begun';
  const made = allCalls(run).filter(isWriteMade);
  const begun = openCalls(run).filter(({ intent }) => intent);
  const tools = (calls: { tool: string }[]): string => tally(calls.map(({ tool }) => tool));
  return [
    run.steps.length > 0 ? count(run.steps.length, 'step') : 'begun',
    ...(made.length > 0 ? [`did ${tools(made)}`] : []),
    ...(begun.length > 0 ? [`was in ${tools(begun)}`] : []),
  ].join(', ');
}
