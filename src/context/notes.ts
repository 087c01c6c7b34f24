/** What the harness itself says to the model in the middle of a run. */
import type { EventOf } from '../journal/events.ts';

const DEMANDS: Record<EventOf<'corrected'>['verdict'], string> = {
  loop: 'That attempt is over, and repeating it will give the same result. Take a different approach, or answer with what you have.',
  confused:
    'Start afresh from the task and the facts above. Choose one next step, or answer with what you have.',
  stalled: 'Change your strategy, or answer with what you have and say what is missing.',
};

export const correctionNote = ({ verdict, detail }: EventOf<'corrected'>): string =>
  `[arnes] This run is not going well: ${detail}. ${DEMANDS[verdict]}`;

/** A malformed reply stays out of the history; the model is only told why. */
export const malformedNote = ({ fault, detail }: EventOf<'model_failed'>): string[] =>
  fault === 'malformed'
    ? [`Your last reply was discarded: ${detail}. Make a real tool call, or give your answer.`]
    : [];

export const wrapUpNote = ({ detail }: EventOf<'wrapping_up'>): string =>
  `[arnes] This run is being stopped: ${detail}. No tool can be called any more. In the language of the task, give what ` +
  'you have found or done so far, and say what is missing. Claim nothing that the results do not show.';
