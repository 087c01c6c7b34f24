/** An eval for people. */
import { count, tally, usd } from '../../../src/system/text.ts';
import { STATUSES, type Status } from '../../evals/results.ts';
import type { AgentReport, CaseReport } from '../../rehearsal/eval.ts';
import { type Colours, cell } from './terminal.ts';

const LOOKS = {
  passed: { mark: '✓', tone: 'green', word: 'passed' },
  failed: { mark: '✗', tone: 'red', word: 'failed' },
  worse: { mark: '✗', tone: 'red', word: 'got worse' },
  unknown: { mark: '?', tone: 'yellow', word: 'could not be told' },
} as const satisfies Record<Status, unknown>;

export function caseLines(agent: string, report: CaseReport, c: Colours): string[] {
  const { name, status, why, triesPassed, steps, baseline, tries } = report;
  const { mark, tone, word } = LOOKS[status];
  const notes = [
    status !== 'passed' && c[tone](word),
    tries.length > 1 && `${triesPassed} of ${tries.length} tries passed`,
    steps !== null && c.dim(count(steps, 'step')),
  ];
  const bad = tries.find(({ flaws, trouble }) => flaws.length > 0 && trouble === null);
  const fallbacks = new Set(tries.flatMap(({ fellBack, models }) => (fellBack ? models : [])));
  const details = [
    fallbacks.size > 0 &&
      `it fell back from its first model, and was answered by ${[...fallbacks].join(', ')}; no baseline is kept from this`,
    ...why,
    bad?.withoutResult.length && `the case has no result for its call of ${tally(bad.withoutResult)}`,
    bad?.answer && `answer: ${bad.answer}`,
    status === 'worse' && baseline && sinceLine(baseline),
    status === 'worse' && !bad && 'If the steps are worth it, run this again with --accept.',
  ];
  return [
    `${c[tone](mark)} ${c.dim(agent)} ${c.bold(cell(name, 200))}  ${notes.filter(Boolean).join(' · ')}`,
    ...details.flatMap((line) => (line ? `    ${cell(line, 600)}` : [])),
  ];
}

const sinceLine = ({ version, changed }: NonNullable<CaseReport['baseline']>): string =>
  changed.length > 0
    ? `since it passed, in version ${version}: ${changed.join(', ')}`
    : 'the agent is as it was when this passed, so it may be chance; --repeat 5 would tell';

export function summaryLines(
  { agent, version, cases, selection, costUsd }: AgentReport,
  c: Colours,
): string[] {
  const counts = STATUSES.flatMap((status) => {
    const n = cases.filter((one) => one.status === status).length;
    return n > 0 ? c[LOOKS[status].tone](`${n} ${LOOKS[status].word}`) : [];
  });
  return [
    `${c.bold(agent)} ${c.dim(version)}: ${counts.join(', ')} · ${usd(costUsd)}`,
    ...(selection.cases > 0
      ? [
          `Of ${count(selection.cases, 'case')} with expected tools, they were shown in ${selection.shown} and called in ${selection.called}.`,
        ]
      : []),
  ];
}
