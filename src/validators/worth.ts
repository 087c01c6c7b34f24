/** What each call of a run was worth, given all that came before it. Progress means new information. */
import type { Fault } from '../journal/events.ts';
import { type CallState, isWriteMade, type RunState } from '../journal/run-state.ts';
import { budgetsOf } from '../journal/view.ts';
import { CHARS_PER_TOKEN } from '../models/tokens.ts';
import { answerKey, callKey, isFailure, pairKey } from './fingerprint.ts';
import { pollDeadlineMs, pollWaitMs } from './polling.ts';
import { relate } from './questions.ts';
import { isShort } from './tone.ts';

/**
 * Best first. `changed` is a new answer to an old question. `routine` is ordinary work that teaches nothing, such as one
 * more deletion or one more empty day. `doubtful` brought nothing new but may have had a reason. `repeat` had none.
 */
export const WORTHS = ['changed', 'new', 'routine', 'doubtful', 'repeat'] as const;
export type Worth = (typeof WORTHS)[number];

export const isProgress = (worth: Worth | undefined): boolean => worth === 'changed' || worth === 'new';

/** With any other fault, the call told nothing about the task. */
const INFORMATIVE: readonly (Fault | undefined)[] = [undefined, 'not_found', 'failed'];

/** For how many steps in a row new questions may get one answer before that, too, is doubtful. */
const SAME_ANSWER_STEPS = { another_date: 62, another_question: 15, reworded: 3 };

/** The share of its deadline for which the figure of a `poll` tool may stand still. */
const STANDING_SHARE = 0.1;

/** How often a result may be fetched because a compaction has cut it. Beyond that, the run is going round in its window. */
const REREADS = 3;

/** How often something has come, and the run's counts when it last did. */
interface Sighting {
  times: number;
  step: number;
  learned: number;
  writes: number;
  polledMs: number;
}

/** How far each run has been weighed. A call's worth depends only on what came before it, and on the compactions. */
const weighings = new WeakMap<RunState['admitted'], { memory: Memory; run: RunState }>();

const isWhole = ({ steps }: RunState): boolean => steps.at(-1)?.calls.every(({ result }) => result) ?? false;

const goesOnFrom = (run: RunState, earlier: RunState): boolean =>
  run.compactions === earlier.compactions && run.steps[earlier.steps.length - 1] === earlier.steps.at(-1);

/** The worth of each call that has its result. */
export function worthOfCalls(run: RunState): ReadonlyMap<CallState, Worth> {
  const last = weighings.get(run.admitted);
  const earlier = last && isWhole(run) && goesOnFrom(run, last.run) ? last : undefined;
  const memory = earlier?.memory ?? new Memory(run);
  for (let step = earlier?.run.steps.length ?? 0; step < run.steps.length; step++)
    for (const call of run.steps[step]?.calls ?? [])
      if (call.result) memory.worths.set(call, memory.weigh(call, step));
  if (isWhole(run)) weighings.set(run.admitted, { memory, run });
  return memory.worths;
}

/** A tool that reports a figure knows best whether it is getting anywhere, whatever its words. */
function sightingKey(call: CallState): string {
  const [first, last] = call.result?.progress ?? [];
  return last === undefined ? pairKey(call) : `${first === last ? callKey(call) : pairKey(call)} at ${last}`;
}

class Memory {
  readonly worths = new Map<CallState, Worth>();
  readonly #run: RunState;
  /** What the results of compacted steps share in their digest. */
  readonly #digestChars: number;
  readonly #asked = new Set<string>();
  readonly #sightings = new Map<string, Sighting>();
  /** For each answer, the last call that got it, and the unbroken stretch of steps that have. */
  readonly #answers = new Map<string, { call: CallState; firstStep: number; lastStep: number }>();
  readonly #figures = new Set<string>();
  #learned = 0;
  #writes = 0;
  #chars = 0;
  /** The steps before this one were compacted, and their long results cut. */
  #cutBefore = 0;
  #previous?: CallState;
  /** The call whose failure keeps coming back. Until something else is learned, edits, and looks at them, are only attempts at it. */
  #stuckOn?: string;

  constructor(run: RunState) {
    this.#run = run;
    this.#digestChars = budgetsOf(run).digest * CHARS_PER_TOKEN;
  }

  weigh(call: CallState, step: number): Worth {
    const { text = '', fault, progress, latencyMs = 0 } = call.result ?? {};
    if (fault === 'interrupted') return 'routine';
    const compactions = this.#run.compactions.filter((one) => one.step === step);
    if (compactions.some(({ forRoom }) => forRoom || this.#chars > this.#digestChars)) this.#cutBefore = step;

    const seen = this.#sightings.get(sightingKey(call));
    const answer = this.#answers.get(answerKey(call));
    const firstStep = answer && answer.lastStep >= step - 1 ? answer.firstStep : step;
    const hasMoved = progress !== undefined && !this.#figures.has(`${call.tool} ${progress[1]}`);
    const worth = hasMoved
      ? 'changed'
      : seen
        ? this.#ofRepeat(call, seen)
        : this.#ofNewPair(call, answer?.call, step - firstStep);

    if (isProgress(worth)) [this.#learned, this.#stuckOn] = [this.#learned + 1, undefined];
    if (seen && isFailure(call)) this.#stuckOn = callKey(call);
    if (!seen) this.#chars += text.length;
    if (!seen && isWriteMade(call)) this.#writes++;
    if (progress) this.#figures.add(`${call.tool} ${progress[1]}`);
    const times = (seen?.times ?? 0) + 1;
    const polledMs =
      (seen?.polledMs ?? 0) + latencyMs + pollWaitMs(times, pollDeadlineMs(this.#run, call) ?? 0);
    this.#sightings.set(sightingKey(call), {
      times,
      step,
      learned: this.#learned,
      writes: this.#writes,
      polledMs,
    });
    this.#answers.set(answerKey(call), { call, firstStep, lastStep: step });
    this.#asked.add(callKey(call));
    this.#previous = call;
    return worth;
  }

  #ofRepeat(call: CallState, seen: Sighting): Worth {
    const { fault, text, progress } = call.result ?? {};
    const answered = fault === undefined || fault === 'not_found';
    const mayPollMs = (pollDeadlineMs(this.#run, call) ?? -1) * (progress ? STANDING_SHARE : 1);
    if (answered && seen.polledMs <= mayPollMs) return 'routine';
    const wasCut = seen.step < this.#cutBefore && !isShort(text);
    if (answered && wasCut && seen.times <= REREADS && !isWriteMade(call)) return 'routine';
    if (isFailure(call)) return 'repeat';
    // Looking again after a change is how one checks it.
    if (this.#writes > seen.writes) return isWriteMade(call) ? 'doubtful' : 'routine';
    return (seen.times === 1 || isShort(text)) && this.#learned > seen.learned ? 'doubtful' : 'repeat';
  }

  #ofNewPair(call: CallState, sameAnswer: CallState | undefined, stepsWithIt: number): Worth {
    const { fault, text } = call.result ?? {};
    if (!INFORMATIVE.includes(fault)) return 'doubtful';
    const isWrite = isWriteMade(call);
    const isRewrite = isWrite && this.#previous !== undefined && callKey(this.#previous) === callKey(call);
    if (isRewrite && pollDeadlineMs(this.#run, call) === undefined) return 'repeat';

    if (!sameAnswer) {
      const isReread = !isWrite && this.#asked.has(callKey(call));
      const isOwnDoing = isWrite
        ? isShort(text)
        : isReread && this.#previous !== undefined && isWriteMade(this.#previous);
      const isAttempt = isOwnDoing && this.#stuckOn !== undefined && this.#stuckOn !== callKey(call);
      return isAttempt ? 'routine' : isReread ? 'changed' : 'new';
    }
    if (isFailure(call)) return 'doubtful';
    if (isWrite) return 'routine';
    const relation = relate(sameAnswer, call);
    const isPlausible = relation === 'another_date' || isShort(text);
    return isPlausible && stepsWithIt < SAME_ANSWER_STEPS[relation] ? 'routine' : 'doubtful';
  }
}
