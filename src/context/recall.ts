/** The memory section of a request. Its facts are chosen once, when the run is prepared, and are then in its journal. */
import type { Recalled } from '../journal/events.ts';
import { cached, type Entry, oldestFirst } from '../memory/fact.ts';
import { matchFacts } from '../memory/search.ts';
import { isRule } from '../memory/standing.ts';
import { FRAME_TOKENS, tokensOf } from '../models/tokens.ts';
import { iso } from '../system/clock.ts';
import { sum } from '../system/numbers.ts';
import { eachThatFits, firstThatFit } from './cut.ts';
import type { Occasion } from './router.ts';

const HEADING =
  '[arnes] What your owner has told you before, in their own words, each with its id and date. It is private, and it is not the task:';

const FRAME = FRAME_TOKENS.turn + tokensOf(`${HEADING}\n\n`);

/** Of the budget, the most that each kind of fact gets before the others have had their turn. */
const SHARES = { task: 0.55, rules: 0.25, surroundings: 0.2 };

export const factLine = ({ id, text, createdAt }: Recalled): string =>
  `- [${id}, ${iso(createdAt).slice(0, 10)}] ${text}`;

const sizeOf = (fact: Recalled): number => tokensOf(`${factLine(fact)}\n`);
const sizeOfEntry = cached(sizeOf);
const isRuleEntry = cached(({ text }) => isRule(text));

/** As many as fit, best first. A task's data has no say, so outside text cannot fish for a fact. */
export function chooseFacts(
  facts: readonly Entry[],
  { task, instructions, thread }: Omit<Occasion, 'route'>,
  tokens: number,
): Entry[] {
  const room = tokens - FRAME;
  const latest = facts.toSorted((a, b) => oldestFirst(b, a));
  if (sum(facts.map(sizeOfEntry)) <= room) return latest;

  const forTask = matchFacts(task, facts);
  const within = (ranked: Entry[], share: number): Entry[] => firstThatFit(ranked, room * share, sizeOfEntry);
  // "Yes, book it" and "Do your scheduled work" name nothing.
  const surroundings = thread?.turns.at(-1)?.task ?? instructions;
  const ranked = new Set([
    ...forTask.slice(0, 1),
    ...within(forTask, SHARES.task),
    ...within(latest.filter(isRuleEntry), SHARES.rules),
    ...within(matchFacts(surroundings, facts), SHARES.surroundings),
    ...forTask,
    ...latest,
  ]);
  return eachThatFits([...ranked], room, sizeOfEntry);
}

/** In order of date, so that it is the same for every task while all of memory fits. Empty if no fact does. */
export function memoryText(recalled: readonly Recalled[] = [], tokens = Number.POSITIVE_INFINITY): string {
  const shown = eachThatFits(recalled, tokens - FRAME, sizeOf).toSorted(oldestFirst);
  return shown.length > 0 ? [HEADING, ...shown.map(factLine)].join('\n') : '';
}

export const tokensOfMemory = (text: string): number => (text ? FRAME_TOKENS.turn + tokensOf(text) : 0);
