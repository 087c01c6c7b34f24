/** How people spell numbers and truth, in English and in Spanish. */

export const TRUE_WORDS = ['true', 'yes', 'on', 'sí', 'si'];
export const FALSE_WORDS = ['false', 'no', 'off'];

/** `1,500` is one and a half in Santiago, and fifteen hundred in London. */
export const isAmbiguousNumber = (text: string): boolean => /^[1-9]\d{0,2},\d{3}$/.test(text);

/** `0.50` or `0,50`. */
export const parseDecimal = (text: string): number | undefined =>
  /^(\d*[.,])?\d+$/.test(text) && !isAmbiguousNumber(text) ? Number(text.replace(',', '.')) : undefined;

/** Where only a whole number fits, whatever stands before a group of three digits separates thousands. */
export const parseWhole = (text: string): number | undefined =>
  /^[1-9]\d{0,2}([.,_\s])\d{3}(\1\d{3})*$/.test(text) ? Number(text.replace(/\D/g, '')) : parseDecimal(text);

export const folded = (word: string): string => word.normalize('NFKC').trim().toLowerCase();

export function parseTruth(text: string): boolean | undefined {
  if (TRUE_WORDS.includes(folded(text))) return true;
  return FALSE_WORDS.includes(folded(text)) ? false : undefined;
}
