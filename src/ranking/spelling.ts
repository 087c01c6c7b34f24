/** Words that look alike: derived forms, typing slips, and cognates such as `photography` and `fotografia`. */

interface Spelt {
  readonly stem: string;
  readonly spelling: string;
  readonly concepts: readonly unknown[];
}

/** Fewer letters are shared by too many unrelated words. */
const SHORTEST_ROOT = 4;

/** What follows this share of the shorter word may be an ending. */
const ROOT_SHARE = 0.7;

/** Among shorter words, one slip makes another word: `form`, `from`, `forum`. */
const SHORTEST_WITH_SLIP = 6;

const SOUNDS: Record<string, string> = { ph: 'f', th: 't', ti: 'ci', qu: 'c', k: 'c', y: 'i', es: 's' };

/** Levels the regular differences between English and Spanish spelling, double letters among them. */
export const levelled = (word: string): string =>
  word.replace(/ph|th|ti(?=on)|qu|[ky]|^es(?=[cpt])|([a-z])(?=\1)/g, (letters) => SOUNDS[letters] ?? '');

/** The first letter of `long` is missing from `short`, or is swapped with the second. */
const startsWithSlip = (short: string, long: string): boolean =>
  short === long.slice(1) || short === long.charAt(1) + long.charAt(0) + long.slice(2);

function speltAlike(short: string, long: string): boolean {
  if (short.length < SHORTEST_ROOT) return false;
  let shared = 0;
  while (shared < short.length && short[shared] === long[shared]) shared++;
  if (shared === short.length || (shared > SHORTEST_ROOT && shared >= ROOT_SHARE * short.length)) return true;
  return long.length >= SHORTEST_WITH_SLIP && startsWithSlip(short.slice(shared), long.slice(shared));
}

export function lookAlike(one: Spelt, other: Spelt): boolean {
  const a = one.spelling;
  const b = other.spelling;
  // Slips in the first letter are rare, and this dismisses nearly every pair.
  if (a.charCodeAt(0) !== b.charCodeAt(0)) return false;
  if (one.stem === other.stem) return true;
  // The thesaurus knows better: `contact` is no slip for `contract`.
  if (one.concepts.length > 0 && other.concepts.length > 0) return false;
  return a.length <= b.length ? speltAlike(a, b) : speltAlike(b, a);
}

/** A name may run words together: `sendinvoice` holds `invoice`. A known word is no compound: `translate` has no `late`. */
export const holds = (compound: Spelt, part: Spelt): boolean =>
  compound.concepts.length === 0 && part.stem.length >= SHORTEST_ROOT && compound.stem.includes(part.stem);
