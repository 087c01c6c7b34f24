/** A `poll` tool may be asked for the same answer again and again, ever more slowly, until its timeout has passed. */
import { MINUTE } from '../config/duration.ts';
import { allCalls, type CallState, openCalls, type RunState } from '../journal/run-state.ts';
import { callKey, resultKey } from './fingerprint.ts';

/** How long this tool may keep giving one answer; undefined unless it polls. */
export const pollDeadlineMs = ({ prepared }: RunState, { tool }: CallState): number | undefined =>
  prepared?.polls?.find((poll) => poll.tool === tool)?.forMs;

/** The wait after an answer has come `times` times. It leaves room for some twenty polls, however short the deadline. */
export const pollWaitMs = (times: number, deadlineMs: number): number =>
  Math.round(Math.min(100 * 1.5 ** (times - 1), deadlineMs / 20, MINUTE));

/** How long the run's open calls should wait before they are made. */
export function waitBeforeCallsMs(run: RunState): number {
  const waits = openCalls(run).map((call) => {
    const deadlineMs = pollDeadlineMs(run, call);
    if (deadlineMs === undefined) return 0;
    const answers = allCalls(run)
      .filter((other) => other.result && callKey(other) === callKey(call))
      .map((other) => other.result?.progress?.[1] ?? resultKey(other));
    const times = answers.filter((answer) => answer === answers.at(-1)).length;
    return times === 0 ? 0 : pollWaitMs(times, deadlineMs);
  });
  return Math.max(0, ...waits);
}
