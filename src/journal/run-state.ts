/** What is known of a run, and the questions that are asked of it. `fold.ts` makes it from the journal. */
import { isRecord, parseJson } from '../system/text.ts';
import type { Call, Errand, EventOf, ToolSpec } from './events.ts';

export interface CallState extends Call {
  asked?: EventOf<'asked'>;
  decided?: EventOf<'decided'>;
  intent?: EventOf<'intent'>;
  result?: EventOf<'result'>;
}

export interface Step {
  /** The model calls that failed before this reply came. */
  failures: EventOf<'model_failed'>[];
  reply: EventOf<'replied'>;
  calls: CallState[];
}

export interface Compaction {
  /** How many of the run's first steps the digest stands for. */
  step: number;
  /** It was for want of room, and not a validator's response. */
  forRoom: boolean;
  /** The latest that a model had written by then. */
  summary?: string;
}

export interface RunState {
  runId: string;
  /** Its data includes what was gathered. */
  admitted: EventOf<'admitted'>;
  /** The calls that its agent's file asks for. They come before the steps, and are no part of any. */
  errands: CallState[];
  gathered?: EventOf<'gathered'>;
  prepared?: EventOf<'prepared'>;
  routed?: EventOf<'routed'>;
  /** What `find_tools` has added, latest first. */
  found: ToolSpec[];
  ended?: EventOf<'ended'>;
  startedAt?: number;
  /** How many times the run has been claimed. */
  epoch: number;
  /** The worker that holds it, or last did, unless that worker let go. */
  heldBy?: string;
  /** Resumes after a crash since the run last made progress. */
  fruitlessResumes: number;
  steps: Step[];
  /** The model calls that have failed since the last reply. */
  failures: EventOf<'model_failed'>[];
  /** Those of them since the run was last parked, after which it begins its chain afresh. */
  attempts: EventOf<'model_failed'>[];
  /** The place in the fallback chain. */
  modelIndex: number;
  /** Since the last reply: its latest wait, and how long it has been parked for a model in all. */
  parked?: EventOf<'parked'>;
  waitedForModelMs: number;
  /** It was let go to wait, and has not been claimed since. */
  waiting: boolean;
  warnings: string[];
  corrections: EventOf<'corrected'>[];
  verifications: EventOf<'verified'>[];
  /** Each with the number of steps before it. */
  consulted: (EventOf<'consulted'> & { step: number })[];
  compactions: Compaction[];
  /** What the run has learnt of each model: its true window, and its tokens for each that is estimated. */
  windows: ReadonlyMap<string, number>;
  scales: ReadonlyMap<string, number>;
  /** How many steps there were when a request last did not extend the one before. */
  reshapedAt: number;
  /** The model has refused a request as too long, and the run has not been compacted since. */
  overflowed: boolean;
  /** Its researchers' ids, each with its outcome once it has ended and its cost is in this run's. */
  researchers: ReadonlyMap<string, EventOf<'researched'>['outcome'] | undefined>;
  wrappingUp?: EventOf<'wrapping_up'>;
  summary?: EventOf<'summed_up'>;
  /** What the model call in flight has reserved. */
  reservedUsd: number;
  costUsd: number;
}

export const latestCalls = (run: RunState): CallState[] => run.steps.at(-1)?.calls ?? run.errands;

/** The calls that have no result yet, in the model's order. */
export const openCalls = (run: RunState): CallState[] => latestCalls(run).filter(({ result }) => !result);

/** The call that waits for the owner's decision. */
export const awaitedCall = (run: RunState): CallState | undefined =>
  openCalls(run).find(({ asked, decided }) => asked && !decided);

/** The model's. */
export function allCalls({ steps }: RunState): CallState[] {
  // This is called several times a step, and `flatMap` is slow.
  const all: CallState[] = [];
  for (const { calls } of steps) for (const call of calls) all.push(call);
  return all;
}

export const errandsAndCalls = (run: RunState): CallState[] =>
  run.errands.length === 0 ? allCalls(run) : [...run.errands, ...allCalls(run)];

/** What an errand gave, if it was made and has succeeded. */
export const yieldOf = ({ errands }: RunState, kind: Errand): EventOf<'result'> | undefined =>
  errands.find((call) => call.id === kind && succeeded(call))?.result;

export const succeeded = ({ result }: CallState): boolean =>
  result !== undefined && result.fault === undefined;

/** A call that changed something, as far as anyone knows. */
export const isWriteMade = (call: CallState): boolean => succeeded(call) && call.result?.risk !== 'green';

/** The owner began it by hand, with `run` or `trigger`. */
export const isOwn = ({ route, dueAt }: Pick<EventOf<'admitted'>, 'route' | 'dueAt'>): boolean =>
  route === 'interactive' || (route === 'scheduled' && dueAt === undefined);

/** The model's final reply: one that calls nothing. */
export function answerOf(run: RunState): EventOf<'replied'> | undefined {
  const step = run.steps.at(-1);
  return step?.calls.length === 0 ? step.reply : undefined;
}

/** The model's answer, or what the agent's command has printed. */
export const saidBy = (run: RunState): string | undefined =>
  (answerOf(run) ?? yieldOf(run, 'command'))?.text.trim();

const SILENCE = /^[\s*_`]*(\[SILENT\]|NO_REPLY)[\s*_`.]*$/i;

/** Models often add why. So the word counts as the first or the last line, though not within a sentence. */
export function saysNothing(text: string): boolean {
  const lines = text.trim().split('\n');
  return SILENCE.test(text) || [lines[0], lines.at(-1)].some((line = '') => SILENCE.test(line));
}

/** A program's last line says that there is nothing to do. `{"wakeAgent": false}` is what scripts of other runtimes print. */
export function saysSleep(output: string): boolean {
  const last = output.trim().split('\n').at(-1) ?? '';
  const gate = parseJson(last);
  return saysNothing(last) || (isRecord(gate) && gate.wakeAgent === false);
}

/** The model, or the command, has said that there is nothing to report. A command also says so by printing nothing. */
export function isSilent(run: RunState): boolean {
  const printed = yieldOf(run, 'command')?.text.trim();
  return saysNothing(saidBy(run) ?? '') || (printed !== undefined && (printed === '' || saysSleep(printed)));
}

/** It has asked a model, or its command has been run to the end. */
export const gotSomewhere = (run: RunState): boolean =>
  run.steps.length > 0 || yieldOf(run, 'command') !== undefined;

/** A watch or a `before` has found that there is nothing to do. */
export const wasLeftAsleep = ({ ended }: RunState): boolean =>
  ended?.reason === 'unchanged' || ended?.reason === 'not_woken';

/** It has an answer that its agent's `verify` has yet to see. */
export const awaitsVerifying = (run: RunState): boolean =>
  Boolean(run.prepared?.verifies && answerOf(run)) && run.verifications.at(-1)?.step !== run.steps.length;

/** Its agent has a `verify`, and what the run hands over has not passed it. */
export const isUnverified = ({ prepared, verifications }: RunState): boolean =>
  Boolean(prepared?.verifies) && !verifications.some(({ flaw }) => flaw === undefined);

/** Nine letters and digits, which every provider accepts. It is unique within the run. */
export const callId = (step: number, index: number): string =>
  `s${String(step + 1).padStart(5, '0')}c${index.toString(36).padStart(2, '0')}`;
