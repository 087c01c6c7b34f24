/** Two different calls got the same answer. Did the second ask something else, or the same thing in other words? */
import type { CallState } from '../journal/run-state.ts';

const DATE_NAME = /date|day|week|month|year|fecha|d[ií]a$|semana/i;
const MONTH = '(jan|ene|feb|mar|apr|abr|may|jun|jul|aug|ago|sep|oct|nov|dec|dic)[a-z]*';
const DATE = new RegExp(
  `\\d{4}-\\d\\d(-\\d\\d)?|\\d\\d?/\\d\\d?(/\\d{2,4})?|\\b\\d\\d? (de )?${MONTH}|\\b${MONTH} \\d\\d?\\b`,
  'gi',
);

/** In a command line or a query with operators, one changed word makes another question. */
const OPERATOR = /\w[:=/-]\w|(^|\s)-\w/;

/** The arguments in which the calls differ, as text. */
function differences(earlier: CallState, later: CallState): [name: string, before: string, after: string][] {
  const text = (value: unknown): string =>
    typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return Object.keys({ ...earlier.args, ...later.args })
    .map((name): [string, string, string] => [name, text(earlier.args[name]), text(later.args[name])])
    .filter(([, before, after]) => before !== after);
}

const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

function isReworded(before: string, after: string): boolean {
  const [first, second] = [wordsOf(before), wordsOf(after)];
  const shared = [...first].filter((word) => second.has(word)).length;
  return (
    /\s/.test(before + after) && !OPERATOR.test(after) && shared * 2 >= Math.max(first.size, second.size)
  );
}

export function relate(
  earlier: CallState,
  later: CallState,
): 'another_date' | 'reworded' | 'another_question' {
  if (earlier.tool !== later.tool) return 'another_question';
  const changed = differences(earlier, later);
  const onlyDates = changed.every(
    ([name, before, after]) => DATE_NAME.test(name) || before.replace(DATE, '') === after.replace(DATE, ''),
  );
  if (onlyDates) return 'another_date';
  return changed.every(([, before, after]) => isReworded(before, after)) ? 'reworded' : 'another_question';
}
