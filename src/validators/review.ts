/** The three validators, and the response to what they find. They read the journal alone, and call no model. */
import type { Draft } from '../journal/events.ts';
import type { CallState, RunState } from '../journal/run-state.ts';
import { compactedStepsOf } from '../journal/view.ts';
import { count, oneLine } from '../system/text.ts';
import { hedgingRises } from './hedging.ts';
import { findLoop } from './loop.ts';
import { type Rut, rutOf } from './rut.ts';
import { worthOfCalls } from './worth.ts';

const STALLED_STEPS = 5;

/** The steps that a model gets to heed a correction before its run can be stopped. */
const GRACE_STEPS = 2;

export type Review =
  | { action: 'correct'; correction: Draft<'corrected'> }
  | { action: 'stop'; reason: 'loop' | 'stalled'; detail: string };

/** What to do about a run whose last step is complete; undefined to leave it alone. */
export function review(run: RunState): Review | undefined {
  const step = run.steps.length;
  if (step === 0 || run.corrections.at(-1)?.step === step) return undefined;
  const correct = (
    verdict: Draft<'corrected'>['verdict'],
    detail: string,
    calls: CallState[] = [],
  ): Review => ({
    action: 'correct',
    correction: {
      type: 'corrected',
      verdict,
      step,
      detail,
      calls: calls.map(({ id }) => id),
      compacts: verdict !== 'stalled',
    },
  });

  const worths = worthOfCalls(run);
  const rut = rutOf(run, worths);
  if (rut.lastStepWasBarren) {
    const loop = findLoop(run, worths);
    // A correction counts only while its rut lasts, so progress makes it fade.
    const given = run.corrections.filter((one) => one.step > rut.since && one.verdict !== 'confused');
    const looped = given.findLast(({ verdict }) => verdict === 'loop');
    if (rut.depth >= rut.limit && given.some((one) => step - one.step >= GRACE_STEPS)) {
      const found = loop ? repeating(loop) : (looped?.detail ?? barren(rut));
      return {
        action: 'stop',
        reason: loop || looped ? 'loop' : 'stalled',
        detail: `${found}, and a correction did not help`,
      };
    }
    if (loop && !looped) return correct('loop', repeating(loop), loop);
    if (given.length === 0 && (rut.barrenSteps >= STALLED_STEPS || rut.depth >= rut.limit - GRACE_STEPS))
      return correct('stalled', barren(rut));
  }
  const sinceCompaction = run.steps.slice(compactedStepsOf(run));
  return hedgingRises(sinceCompaction) ? correct('confused', 'its doubts grew from step to step') : undefined;
}

const barren = ({ barrenSteps }: Rut): string => `${count(barrenSteps, 'step')} brought nothing new`;

function repeating(calls: CallState[]): string {
  const named = new Set(
    calls.map(({ tool, args, unparsed }) => oneLine(`${tool} ${unparsed ?? JSON.stringify(args)}`, 120)),
  );
  return `it kept repeating ${oneLine([...named].join(', '), 500)}`;
}
