/** What the harness itself says to the model in the middle of a run. */
import type { EventOf } from '../journal/events.ts';
import type { RunState } from '../journal/run-state.ts';
import { markedBlock } from '../security/marked-block.ts';

const DEMANDS: Record<EventOf<'corrected'>['verdict'], string> = {
  loop: 'That attempt is over, and repeating it will give the same result. Take a different approach, or answer with what you have.',
  confused:
    'Start afresh from the task and the facts above. Choose one next step, or answer with what you have.',
  stalled: 'Change your strategy, or answer with what you have and say what is missing.',
};

const correctionNote = ({ verdict, detail }: EventOf<'corrected'>): string =>
  `[arnes] This run is not going well: ${detail}. ${DEMANDS[verdict]}`;

/** A malformed reply stays out of the history; the model is only told why. */
const malformedNote = ({ fault, detail }: EventOf<'model_failed'>): string[] =>
  fault === 'malformed'
    ? [`Your last reply was discarded: ${detail}. Make a real tool call, or give your answer.`]
    : [];

const mendNote = ({ flaw, said }: EventOf<'verified'>): string =>
  `[arnes] That answer was not delivered, as ${flaw}.${said ? `\n${markedBlock(said.toWellFormed())}\n` : ' '}` +
  'You have one chance to mend it. Give the whole answer again, with no word about this check.';

const wrapUpNote = ({ detail }: EventOf<'wrapping_up'>): string =>
  `[arnes] This run is being stopped: ${detail}. No tool can be called any more. In the language of the task, give what ` +
  'you have found or done so far, and say what is missing. Claim nothing that the results do not show.';

/** What the model is told after that many steps. */
export function notesAfter(run: RunState, steps: number): string[] {
  const next = run.steps[steps];
  return [
    ...run.verifications.filter(({ step, mends }) => mends && step === steps).map(mendNote),
    ...run.corrections.filter(({ step }) => step === steps).map(correctionNote),
    ...(next ?? run).failures.flatMap(malformedNote),
    ...(!next && run.wrappingUp ? [wrapUpNote(run.wrappingUp)] : []),
  ];
}

export const summaryNote = (words: number): string =>
  '[arnes] The steps above are about to be taken out of your context. The task and a list of your calls will stay. Call no ' +
  `tool, and do not answer the task. Write a summary, of ${words} words at most, that lets you go on without those steps: ` +
  'what you have found, with exact names, ids and figures; what did not work; and what is left to do.';
