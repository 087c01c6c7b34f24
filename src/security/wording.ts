/** A text that can be searched for words and numbers, whatever their case, accents, spacing and encoding. */
import { decodingsOf } from './decodings.ts';
import { GramIndex } from './gram-index.ts';

/** The least length of a passage, in letters. */
export const GRAM = 24;

/** That of a number. Addresses and codes lie between the two. */
const SHORT_GRAM = 6;

/** Cyrillic and Greek letters that pass for Latin ones. */
const LOOKALIKES = { from: 'аеорсухіјѕкмтвнοανιρτυκε', to: 'aeopcyxijskmtbhoaviptuke' };

export const folded = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\p{M}\p{Cf}]/gu, '')
    .toLowerCase()
    .replace(/[\u0370-\u04ff]/g, (letter) => LOOKALIKES.to[LOOKALIKES.from.indexOf(letter)] ?? letter);

/** Only its letters and digits. */
export const squashed = (text: string): string => folded(text).replace(/[^\p{L}\p{N}]/gu, '');

export class Wording {
  readonly #letters: string;
  /** Each is made when it is first needed. */
  #passages?: GramIndex;
  #words?: GramIndex;
  #numbers?: GramIndex;

  constructor(text: string) {
    this.#letters = decodingsOf(text).map(squashed).join(' ');
  }

  /** `letters` is squashed. */
  has(letters: string): boolean {
    return this.#indexFor(letters).has(letters);
  }

  #indexFor(letters: string): GramIndex {
    if (letters.length >= GRAM) {
      this.#passages ??= new GramIndex(this.#letters, GRAM);
      return this.#passages;
    }
    if (/^\d+$/.test(letters)) {
      this.#numbers ??= new GramIndex(this.#letters.replace(/\D+/g, ' '), SHORT_GRAM);
      return this.#numbers;
    }
    this.#words ??= new GramIndex(this.#letters, SHORT_GRAM);
    return this.#words;
  }
}
