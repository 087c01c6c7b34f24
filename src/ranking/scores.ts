/** BM25, in which each word of the query stands for several terms: its stem, its spelling and its concepts. */
import { sum } from '../system/numbers.ts';
import type { NumberedWord, Profile } from './profiles.ts';
import { holds, lookAlike } from './spelling.ts';
import type { Concept } from './thesaurus.ts';
import { isAction, type Word } from './words.ts';

/** BM25's usual values. */
const K1 = 1.2;
const B = 0.75;

/** The same word matches in all three ways. A look-alike may be chance, while a concept is known to mean something. */
const WEIGHT = { stem: 1, spelling: 0.5, concept: 1.5 };

/** "Find" and "create" say less about the tool than what is to be found or created. */
const ACTION_WEIGHT = 0.5;

/** A word of the name counts as this many of the description. */
const NAME_OCCURRENCES = 2;

interface Term {
  weight: number;
  readonly occurrences: Map<Profile, number>;
}

function termsOf(query: readonly Word[]) {
  const byStem = new Map<string, Term>();
  const bySpelling = new Map<Word, Term>();
  const byConcept = new Map<Concept, Term>();
  const add = <Key>(terms: Map<Key, Term>, key: Key, weight: number): void => {
    terms.set(key, { weight: weight + (terms.get(key)?.weight ?? 0), occurrences: new Map() });
  };
  for (const word of query) {
    if (byStem.has(word.stem)) continue;
    const weight = isAction(word) ? ACTION_WEIGHT : 1;
    add(byStem, word.stem, weight * WEIGHT.stem);
    add(bySpelling, word, weight * WEIGHT.spelling);
    for (const concept of word.concepts)
      add(byConcept, concept, (concept.isAction ? ACTION_WEIGHT : 1) * WEIGHT.concept);
  }
  return { byStem, bySpelling, byConcept };
}

/** The query's terms, each with the tools in which it occurs. */
function findTerms(query: readonly Word[], profiles: readonly Profile[]): Term[] {
  const { byStem, bySpelling, byConcept } = termsOf(query);
  const spellings = [...bySpelling].map(([asked, term]) => ({ asked, term }));

  function counter(times: number, resembles: (word: Word, asked: Word) => boolean) {
    // Tools share most of their words, so each is compared with the query once.
    const met: (Term[] | undefined)[] = [];
    function meet(word: NumberedWord): Term[] {
      const terms = spellings.filter(({ asked }) => resembles(word, asked)).map(({ term }) => term);
      const same = byStem.get(word.stem);
      if (same) terms.push(same);
      for (const concept of word.concepts) {
        const term = byConcept.get(concept);
        if (term) terms.push(term);
      }
      met[word.id] = terms;
      return terms;
    }
    // The hot loop. Until it has been compiled, forEach is much faster than for…of.
    return (profile: Profile, words: readonly NumberedWord[]): void =>
      words.forEach((word) => {
        const terms = met[word.id] ?? meet(word);
        if (terms.length === 0) return;
        for (const { occurrences } of terms)
          occurrences.set(profile, (occurrences.get(profile) ?? 0) + times);
      });
  }

  const countName = counter(NAME_OCCURRENCES, (word, asked) => lookAlike(word, asked) || holds(word, asked));
  const countDescription = counter(1, lookAlike);
  for (const profile of profiles) {
    countName(profile, profile.nameWords);
    countDescription(profile, profile.descriptionWords);
  }
  return [...byStem.values(), ...bySpelling.values(), ...byConcept.values()];
}

const lengthOf = (profile: Profile): number => profile.nameWords.length + profile.descriptionWords.length;

/** A tool that has none of the query's terms has no score. */
export function scoresOf(query: readonly Word[], profiles: readonly Profile[]): Map<Profile, number> {
  const meanLength = sum(profiles.map(lengthOf)) / profiles.length;
  const scores = new Map<Profile, number>();
  for (const { weight, occurrences } of findTerms(query, profiles)) {
    const rarity = Math.log(1 + (profiles.length - occurrences.size + 0.5) / (occurrences.size + 0.5));
    occurrences.forEach((times, profile) => {
      const saturation = times / (times + K1 * (1 - B + (B * lengthOf(profile)) / meanLength));
      scores.set(profile, (scores.get(profile) ?? 0) + weight * rarity * saturation);
    });
  }
  return scores;
}
