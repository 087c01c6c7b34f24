/** What kind of thing a result says, going by the words that programs use. */
import type { CallState } from '../journal/run-state.ts';

const anyOf = (patterns: RegExp[], flags: string): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);

/** Verdicts, and not the mere word "error", which a passing test or a folder may have in its name. */
const FAILURE = anyOf(
  [
    /\b(FAIL(ED|URE)?|ERROR|FALLA|FALLO|Traceback)\b|^\s*not ok\b|[✗✕✘]/,
    /([Ee]rror|Exception|panic|fatal)( ?[A-Z]*\d+|\[\w+\])?:(?! ?(0|null|none|false)\b)|"error": ?["{][^"}]/,
    /\b[1-9]\d{0,8} (\w{1,20} )?(failures?|errors?|errores|fallos?)\b/,
    /\b([Ff]ail|[Ff]ailures|[Ee]rrors|[Ee]rrores)"?[:= ] ?[1-9]|\b[Ee]xit(ed with)? (code|status):? [1-9]/,
    /(?<!\b(0|[Nn]o|[Nn]one|ningun[oa]) (\w{1,20} )?)\b([Ff]ail(ed|ing|s)\b|[Ff]all(ó|an?\b|aron\b|id[oa]s?\b))(?!"?[:=] ?(0|false|\[\]))/,
  ],
  '',
);

/** Every verdict has one of these in it, and they are quick to look for. */
const OMEN = /fa[il]l|error|exception|traceback|not ok|panic|fatal|exit|[✗✕✘]/i;

const PASSING_LINE = /^\s*([✓✔√]|ok\b|PASS)|\bPASSED\b/;

const NOTHING =
  /\b(no|0|sin) (\w{1,20} )?(results?|match(es)?|hits|resultados?|coincidencias?)\b|\b(not|nothing) found\b|no se encontr|\[\]/i;

/** The call failed, or it worked and reports a failure, as a test runner does. */
export function reportsFailure({ result }: CallState): boolean {
  if (result?.fault !== undefined) return result.fault !== 'not_found';
  const text = result?.text ?? '';
  return OMEN.test(text) && text.split('\n').some((line) => FAILURE.test(line) && !PASSING_LINE.test(line));
}

export const foundNothing = ({ result }: CallState): boolean =>
  result?.fault === 'not_found' || (isShort(result?.text) && NOTHING.test(result?.text ?? ''));

/** An answer such as "none" or "up" fits many questions. A longer one that comes again is the same text again. */
export const isShort = (text = ''): boolean => text.length <= 200;
