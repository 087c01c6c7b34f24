/** All that waits for the owner since a restore, as one list. */
import { errandOf } from '../../src/executor/errands.ts';
import {
  awaitedCall,
  type CallState,
  errandsAndCalls,
  isWriteMade,
  openCalls,
  type RunState,
} from '../../src/journal/run-state.ts';
import type { Redis } from '../../src/store/connection.ts';
import { propertyOf } from '../../src/system/errors.ts';
import { count, oneLine, tally } from '../../src/system/text.ts';
import { heldRuns } from './held-runs.ts';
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

function progressOf(run: RunState): string {
  const after = run.admitted.after?.agents.at(-1);
  const follows = after === undefined ? [] : [`after ${after}`];
  if (run.startedAt === undefined) return [...follows, 'not begun'].join(', ');
  const made = errandsAndCalls(run).filter(isWriteMade);
  const begun = openCalls(run).filter(({ intent }) => intent);
  const tools = (calls: CallState[]): string => tally(calls.map(nameOf));
  return [
    ...follows,
    run.steps.length > 0 ? count(run.steps.length, 'step') : 'begun',
    ...(made.length > 0 ? [`did ${tools(made)}`] : []),
    ...(begun.length > 0 ? [`was in ${tools(begun)}`] : []),
  ].join(', ');
}

/** A job's program says more than the field that names it. */
function nameOf(call: CallState): string {
  const argv = errandOf(call) && propertyOf(call.args, 'run');
  return Array.isArray(argv) ? `\`${oneLine(argv.join(' '), 60)}\`` : call.tool;
}
