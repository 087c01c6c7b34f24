/** What each call of a run was worth, given all that came before it. Progress means new information. */
import type { Fault } from '../journal/events.ts';
import { type CallState, isWriteMade, type RunState } from '../journal/fold.ts';
import { callKey, pairKey, reportsFailure, resultKey } from './fingerprint.ts';
import { pollDeadlineMs, pollWaitMs } from './polling.ts';
import { relate } from './questions.ts';

/**
 * Best first. `changed` is a new answer to an old question. `routine` is ordinary work that teaches nothing, such as one
 * more deletion or one more empty day. `doubtful` brought nothing new but may have had a reason. `repeat` had none.
 */
export const WORTHS = ['changed', 'new', 'routine', 'doubtful', 'repeat'] as const;
export type Worth = (typeof WORTHS)[number];

export const isProgress = (worth: Worth | undefined): boolean => worth === 'changed' || worth === 'new';

/** With any other fault, the call told nothing about the task. */
const INFORMATIVE: readonly (Fault | undefined)[] = [undefined, 'not_found', 'failed'];

/** An answer such as "none" or "up" fits many questions. A longer one that comes again is the same text again. */
const SHORT_ANSWER_CHARS = 200;

/** For how many steps in a row new questions may get one answer before that, too, is doubtful. */
const SAME_ANSWER_STEPS = { another_date: 62, another_question: 15, reworded: 0 };

interface Sighting {
  times: number;
  /** The run's counts when it was last seen. */
  learned: number;
  writes: number;
  polledMs: number;
}

/** The worth of each call that has its result. */
export function worthOfCalls(run: RunState): Map<CallState, Worth> {
  const memory = new Memory(run);
  const worths = new Map<CallState, Worth>();
  for (const [step, { calls }] of run.steps.entries())
    for (const call of calls) if (call.result) worths.set(call, memory.weigh(call, step));
  return worths;
}

class Memory {
  readonly #run: RunState;
  readonly #asked = new Set<string>();
  readonly #pairs = new Map<string, Sighting>();
  /** For each result, the last call that got it, and the unbroken stretch of steps that have. */
  readonly #answers = new Map<string, { call: CallState; firstStep: number; lastStep: number }>();
  /** For each tool, the last call that reported a figure, and all that its calls have ended on. */
  readonly #figures = new Map<string, { call: CallState; figures: Set<number> }>();
  #learned = 0;
  #writes = 0;
  #previous?: CallState;

  constructor(run: RunState) {
    this.#run = run;
  }

  weigh(call: CallState, step: number): Worth {
    const seen = this.#pairs.get(pairKey(call));
    const answer = this.#answers.get(resultKey(call));
    const firstStep = answer && answer.lastStep >= step - 1 ? answer.firstStep : step;
    const worth =
      this.#byFigure(call) ??
      (seen ? this.#ofRepeat(call, seen) : this.#ofNewPair(call, answer?.call, step - firstStep));

    if (isProgress(worth)) this.#learned++;
    this.#asked.add(callKey(call));
    if (isWriteMade(call) && !seen) this.#writes++;
    const deadlineMs = pollDeadlineMs(this.#run, call) ?? 0;
    const times = (seen?.times ?? 0) + 1;
    const polledMs = (seen?.polledMs ?? 0) + (call.result?.latencyMs ?? 0) + pollWaitMs(times, deadlineMs);
    this.#pairs.set(pairKey(call), { times, learned: this.#learned, writes: this.#writes, polledMs });
    this.#answers.set(resultKey(call), { call, firstStep, lastStep: step });
    this.#previous = call;
    return worth;
  }

  /** A tool that reports a figure knows best whether it is getting anywhere. */
  #byFigure(call: CallState): Worth | undefined {
    if (!call.result?.progress) return undefined;
    const [first, last] = call.result.progress;
    const before = this.#figures.get(call.tool);
    const isNew = !before?.figures.has(last);
    this.#figures.set(call.tool, { call, figures: (before?.figures ?? new Set<number>()).add(last) });
    if (!before || isNew) return before ? 'changed' : 'new';
    if (first !== last || last !== before.call.result?.progress?.[1]) return undefined;
    return callKey(before.call) === callKey(call) ? 'repeat' : 'doubtful';
  }

  #ofRepeat(call: CallState, seen: Sighting): Worth {
    const { fault, text = '' } = call.result ?? {};
    if (fault === 'interrupted') return 'routine';
    const answered = fault === undefined || fault === 'not_found';
    if (answered && seen.polledMs <= (pollDeadlineMs(this.#run, call) ?? -1)) return 'routine';
    if (reportsFailure(call)) return 'repeat';
    // Looking again after a change is how one checks it.
    if (this.#writes > seen.writes) return isWriteMade(call) ? 'doubtful' : 'routine';
    const excusable = seen.times === 1 || text.length <= SHORT_ANSWER_CHARS;
    return excusable && this.#learned > seen.learned ? 'doubtful' : 'repeat';
  }

  #ofNewPair(call: CallState, sameAnswer: CallState | undefined, stepsWithIt: number): Worth {
    const { fault, text = '' } = call.result ?? {};
    if (fault === 'interrupted') return 'routine';
    if (!INFORMATIVE.includes(fault)) return 'doubtful';
    const isRewrite =
      isWriteMade(call) && this.#previous !== undefined && callKey(this.#previous) === callKey(call);
    if (isRewrite && pollDeadlineMs(this.#run, call) === undefined) return 'repeat';
    if (!sameAnswer) return this.#asked.has(callKey(call)) && !isWriteMade(call) ? 'changed' : 'new';
    if (reportsFailure(call)) return 'doubtful';
    if (isWriteMade(call)) return 'routine';
    const relation = relate(sameAnswer, call);
    const plausible = relation === 'another_date' || text.length <= SHORT_ANSWER_CHARS;
    return plausible && stepsWithIt < SAME_ANSWER_STEPS[relation] ? 'routine' : 'doubtful';
  }
}
