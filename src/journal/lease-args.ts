/** What the lease's scripts are told beside the event itself. */
import { FORMAT } from '../store/format.ts';
import { type Admission, followerArgs } from './admit.ts';
import { approvalOf } from './approval.ts';
import type { Draft, EventOf } from './events.ts';
import { apply } from './fold.ts';
import { newsOfEnd, storedNews } from './news.ts';
import { type Output, sightingOf, stored } from './outputs.ts';
import { MODE_AFTER, toRun } from './run.ts';
import { errandsAndCalls, isOwn, openCalls, type RunState } from './run-state.ts';
import type { LastRun } from './standing.ts';
import { type ThreadEntry, threadArgs } from './threads.ts';

/** A retryable call that is made again after a crash has used its approval already. */
export function intentArgs(run: RunState, { callId, risk, approvalId = '' }: Draft<'intent'>) {
  const call = openCalls(run).find(({ id }) => id === callId);
  const isRepeat = call?.intent?.retryable === true && call.intent.approvalId === approvalId;
  return { tool: call?.tool ?? '', approvalId, needsApproval: Number(risk === 'red' && !isRepeat) };
}

export function askArgs(run: RunState, asked: EventOf<'asked'>) {
  const approval = approvalOf(apply(run, asked));
  if (!approval) throw new Error(`run ${run.runId} has no open call ${asked.callId}`);
  const { approvalId, callId, timeoutMs, at: now } = asked;
  const news = storedNews({ type: 'asked', approval, chat: run.admitted.chat });
  return { approvalId, callId, timeoutMs, now, tool: approval.tool, own: Number(isOwn(run.admitted)), news };
}

/** What a run leaves to others. It is committed together with its end. */
export interface Bequest {
  /** Its turn of its thread. */
  entry?: ThreadEntry;
  output?: Output;
  followers?: Admission[];
}

/** For a run with its end in it. */
export function endArgs(run: RunState, { entry, output, followers = [] }: Bequest) {
  const news = newsOfEnd(run);
  const { at = 0 } = run.ended ?? {};
  const mode = MODE_AFTER[news.outcome];
  const lastRun: LastRun | undefined = mode && { v: FORMAT, runId: run.runId, mode, detail: news.detail, at };
  return {
    ...threadArgs(run.admitted, entry),
    run: JSON.stringify(toRun(run)),
    lastRun: lastRun ? JSON.stringify(lastRun) : '',
    news: storedNews(news),
    lingersFrom: errandsAndCalls(run).some(({ result }) => result?.fault === 'unknown') ? at : '',
    judged: Number(Boolean(run.prepared?.judged && mode) && run.steps.length > 0),
    researchers: [...run.researchers.keys()].join(' '),
    output: stored(output),
    seen: stored(sightingOf(run)),
    followers: followerArgs(followers),
  };
}
