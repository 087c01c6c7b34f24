/**
 * A Spanish word cannot be stemmed by its ending alone: `mandala` is `manda` + `la`, but `cancela` is not `cance` + `la`.
 * So every reading is offered, and the thesaurus says which of them is a word.
 */

const VERB_ENDING = new RegExp(
  `^(?:${[
    '[aeo]|[ae][sn]|[aei]mos|[ae]is|[aei]d|[aei]r', // present, imperative, infinitive
    'i|io|[ai]ste|aron|ieron|(?:aba|ia)(?:s|n|mos)?', // past
    '[aei]r(?:e|a|as|an|emos|ia|ias|ian)', // future, conditional
    'ando|iendo|[ai]d[ao]s?', // gerund, participle
  ].join('|')})(?:me|te|se|nos)?(?:l[aeo]s?)?$`,
);

/** Undoes what conjugation does to a root: `muev` and `mov`, `busqu` and `busc`. The dash keeps it apart from nouns. */
const verbKey = (root: string): string =>
  `${root
    .replace(/qu$|z$/, 'c')
    .replace(/gu$/, 'g')
    .replace('ue', 'o')
    .replace('ie', 'e')}-`;

/** The key of a word in its dictionary form. */
export const keyOf = (entry: string): string =>
  /^.{3,}[aei]r$/.test(entry) ? verbKey(entry.slice(0, -2)) : entry;

/** The keys of all that the word may be a form of. */
export function readings(word: string): string[] {
  const keys = [word];
  if (word.endsWith('s')) keys.push(word.slice(0, -1));
  if (word.endsWith('es')) keys.push(word.slice(0, -2).replace(/c$/, 'z'));
  for (let cut = 3; cut < word.length; cut++)
    if (VERB_ENDING.test(word.slice(cut))) keys.push(verbKey(word.slice(0, cut)));
  return keys;
}
