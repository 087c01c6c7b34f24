/** One syllable with one vowel: `not`, `plan`. Only its final e tells it from another word. */
const SHORT = /^[^aeiou]*[aeiou][^aeiouwxy]$/;

/** Five letters must stay, or `notion` would be `not`, and `corner`, `corn`. */
const DERIVED = /^(.{5,}?)(?:at(?:e|ion|or)?|ion|ment|[eo]r|al|ly|ive)$/;

export function singular(word: string): string {
  if (word.length < 4 || word === 'news') return word;
  return word.replace(/(?<=..)ies$/, 'y').replace(/(?<![su])s$/, '');
}

function withoutTense(word: string): string {
  const root = /^(.*[aeiouy].*)(?:ing|(?<!e)ed)$/.exec(word)?.[1];
  if (root === undefined || word === 'evening') return word;
  return SHORT.test(root) ? `${root}e` : root.replace(/(?<=..)([bdgmnprt])\1$/, '$1');
}

/** What the forms of an English word have in common. It is a key, and need not be a word. */
export function stem(word: string): string {
  const plain = withoutTense(singular(word));
  const root = plain.replace(DERIVED, '$1');
  if (root.length < 4) return root;
  if (root.endsWith('y')) return `${root.slice(0, -1)}i`;
  return root.endsWith('e') && !SHORT.test(root.slice(0, -1)) ? root.slice(0, -1) : root;
}
