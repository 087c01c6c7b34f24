/** What the owner has said to a run. Data, results, and a task that the owner did not type just now are no part of it. */

import { sourcesOf } from '../journal/labels.ts';
import type { RunState } from '../journal/run-state.ts';
import { earlierTurnsOf } from '../journal/view.ts';
import { oneLine } from '../system/text.ts';
import type { Origin } from './fact.ts';
import { type Sentence, sentencesOf } from './sentences.ts';

export interface Spoken {
  /** The sentences of this run's task, and those that it points to with a bare "remember that". */
  now: Sentence[];
  /** Those of each earlier turn, latest first. */
  before: Sentence[][];
  /** The run's sources that others wrote. */
  untrusted: string[];
  where: Pick<Origin, 'agent' | 'runId' | 'thread'>;
}

/** A turn's task ends with the date that the harness added. */
const DATE_LINE = /\n\nIt is \w+day \d{4}-[^\n]*$/;

/** What the harness adds to a task, or words in the owner's place, begins so and runs to the end. */
const NOTE = /(?:^|\n\n)\[arnes\] .*/s;

/** A turn that its thread has shortened may have lost the words that made the rest a quotation. */
const ownWordsOf = (task: string): string =>
  task.includes('[…]') ? '' : task.replace(DATE_LINE, '').replace(NOTE, '');

export function spokenTo(run: RunState): Spoken {
  const { agent, route, task, thread, heritage, parent } = run.admitted;
  const untrusted = sourcesOf(run).untrusted.map((source) => oneLine(source.replace(/ \{.*/s, ''), 80));
  const known = {
    untrusted: [...new Set(untrusted)].slice(0, 10),
    where: { agent, runId: run.runId, thread },
  };
  if (route !== 'interactive' || heritage || parent) return { ...known, now: [], before: [] };

  const { sentences, pointsBack } = sentencesOf(task.replace(NOTE, ''));
  const before = earlierTurnsOf(run)
    .map((turn) => sentencesOf(ownWordsOf(turn.task)).sentences)
    .toReversed();
  const meant = (before[0] ?? []).filter(({ words }) => pointsBack && !words.endsWith('?'));
  return { ...known, now: [...sentences, ...meant.map((one) => ({ ...one, isRequested: true }))], before };
}
