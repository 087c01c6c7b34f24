/** Ranks facts for a text, as the router ranks tools: a fact is a description with no name. */
import type { NumberedWord, Profile } from '../ranking/profiles.ts';
import { readQuery } from '../ranking/query.ts';
import { scoresOf } from '../ranking/scores.ts';
import { analyse, split } from '../ranking/words.ts';
import { cached, type Entry, oldestFirst } from './fact.ts';

/** Past this, the words of facts that are long gone are let go, at the cost of one slow search. */
const MOST_WORDS = 200_000;

function newIndex() {
  const vocabulary = new Map<string, NumberedWord | undefined>();
  function wordOf(text: string): NumberedWord | [] {
    if (!vocabulary.has(text)) {
      const word = analyse(text);
      vocabulary.set(text, word && { id: vocabulary.size, ...word });
    }
    return vocabulary.get(text) ?? [];
  }
  const profileOf = cached(
    ({ id, text }): Profile => ({
      name: id,
      description: text,
      nameWords: [],
      descriptionWords: split(text).flatMap(wordOf),
      searchesWeb: false,
    }),
  );
  return { vocabulary, profileOf };
}

let index = newIndex();

/** The facts that have something to do with the query, best first. */
export function matchFacts(query: string, facts: readonly Entry[]): Entry[] {
  if (index.vocabulary.size > MOST_WORDS) index = newIndex();
  const { profileOf } = index;
  const scores = scoresOf(readQuery(query).words, facts.map(profileOf));
  return facts
    .map((fact) => ({ fact, score: scores.get(profileOf(fact)) ?? 0 }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || oldestFirst(b.fact, a.fact))
    .map(({ fact }) => fact);
}
