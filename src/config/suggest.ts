import { shorten } from '../system/text.ts';

const MOST_LISTED = 20;

/** `unknown tool "serch"; did you mean "search"?`, or the choices when none is close. */
export function unknown(kind: string, word: string, known: Iterable<string>): string {
  const choices = [...known];
  const shown = shorten(word, 80);
  const likely = closest(shown, choices);
  const head = `unknown ${kind} ${JSON.stringify(shown)}`;
  if (likely !== undefined) return `${head}; did you mean "${likely}"?`;
  if (choices.length === 0) return `${head}; there are none`;
  return choices.length > MOST_LISTED ? head : `${head}; expected one of: ${choices.join(', ')}`;
}

export function closest(word: string, choices: readonly string[]): string | undefined {
  const typed = word.toLowerCase();
  const [best] = choices
    .map((choice) => ({ choice, edits: distance(typed, choice.toLowerCase()) }))
    .toSorted((a, b) => a.edits - b.edits);
  if (best && best.edits <= Math.max(2, typed.length / 4) && best.edits < typed.length) return best.choice;
  return typed.length > 2 ? choices.find((choice) => choice.toLowerCase().includes(typed)) : undefined;
}

/** Levenshtein's distance. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const next = [i];
    for (let j = 1; j <= b.length; j++) {
      const substitution = (row[j - 1] ?? 0) + (a[i - 1] === b[j - 1] ? 0 : 1);
      next.push(Math.min(substitution, (row[j] ?? 0) + 1, (next[j - 1] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
