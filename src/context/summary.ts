/** The request that asks a model to sum up the steps that are about to be compacted. */
import type { RunState } from '../journal/run-state.ts';
import { compactedStepsOf } from '../journal/view.ts';
import { tokensOf } from '../models/tokens.ts';
import { sum } from '../system/numbers.ts';
import { pairKey } from '../validators/fingerprint.ts';
import { SUMMARY_SHARE } from './digest.ts';
import { layoutOf } from './layout.ts';
import { summaryNote } from './notes.ts';
import { measure, type Sendable } from './plan.ts';
import { say } from './turns.ts';
import { limitIn, roomOf, type Seat } from './window.ts';

/** A model that has failed to sum up this often in a run is not asked again. */
const MOST_FAILURES = 2;

const WORDS_PER_TOKEN = 0.5;
const WORDS = { least: 60, most: 1000 };

/**
 * It is the run's own request, up to that step, so the provider has it in its cache. Undefined if the digest will lose
 * nothing, or has no room for a summary, or if this model cannot be sent those steps.
 */
export function summaryRequest(run: RunState, seat: Seat, step: number): Sendable | undefined {
  const asked = run.consulted.filter(({ purpose }) => purpose === 'summary');
  if (
    asked.at(-1)?.step === run.steps.length ||
    asked.filter(({ failure }) => failure).length >= MOST_FAILURES
  )
    return undefined;

  const { digest } = layoutOf(run, roomOf(run, seat));
  const calls = run.steps.slice(0, step).flatMap((one) => one.calls);
  const sizes = new Map(calls.map((call) => [pairKey(call), tokensOf(call.result?.text ?? '')]));
  const words = Math.min(WORDS.most, Math.floor(digest * SUMMARY_SHARE * WORDS_PER_TOKEN));
  if (sum([...sizes.values()]) <= digest || words < WORDS.least) return undefined;

  // If the last step is what made the request too long, the steps before it did fit.
  for (const upTo of [step, step - 1].filter((steps) => steps > compactedStepsOf(run))) {
    const sendable = measure({ ...run, steps: run.steps.slice(0, upTo), failures: [] }, seat);
    if (sendable.expected > limitIn(sendable.window, seat.model)) continue;
    say(sendable.request.turns, summaryNote(words));
    return { ...sendable, request: { ...sendable.request, noCalls: true } };
  }
  return undefined;
}
