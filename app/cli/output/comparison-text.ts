import { formatDuration } from '../../../src/config/duration.ts';
import { localMinute } from '../../../src/system/clock.ts';
import { usd } from '../../../src/system/text.ts';
import { type Comparison, EVIDENCE, type Measure, type VersionFigures } from '../../operations/compare.ts';
import { type Colours, paragraphs, printable, table } from './terminal.ts';

const scoreText = ({ n, mean }: VersionFigures['judged']): string =>
  mean === null ? '-' : `${mean.toFixed(1)} (${n})`;

const COLUMNS: Record<Measure, { title: string; text(version: VersionFigures): string }> = {
  outcome: { title: 'DONE', text: ({ doneShare }) => `${Math.round(doneShare * 100)}%` },
  score: { title: 'JUDGE (N)', text: ({ judged }) => scoreText(judged) },
  rating: { title: 'YOU (N)', text: ({ rated }) => scoreText(rated) },
  steps: { title: 'STEPS', text: ({ steps }) => steps.toFixed(1) },
  cost: { title: 'COST', text: ({ costUsd }) => usd(costUsd) },
  latency: { title: 'LATENCY', text: ({ medianMs }) => formatDuration(medianMs) },
};

const MEASURES = Object.keys(COLUMNS) as Measure[];

const nameOf = ({ version }: VersionFigures): string => version ?? 'unknown';

export function comparisonText({ agent, versions }: Comparison, timezone: string, c: Colours): string {
  const [latest, before] = [versions.at(-1), versions.at(-2)];
  if (!latest) return `No runs of "${printable(agent)}" to compare yet.`;
  const rows = versions.map((version) => [
    nameOf(version),
    c.dim(localMinute(Date.parse(version.firstAt), timezone)),
    String(version.runs),
    ...MEASURES.map((measure) => {
      const text = COLUMNS[measure].text(version);
      if (version.worse.includes(measure)) return c.red(`${text} ✗`);
      return version.better.includes(measure) ? c.green(`${text} ✓`) : text;
    }),
    version.changed.join(', '),
  ]);
  const header = ['VERSION', 'SINCE', 'RUNS', ...MEASURES.map((one) => COLUMNS[one].title), 'CHANGED'];
  const isScored = versions.some(({ judged, rated }) => judged.n + rated.n > 0);
  return paragraphs([
    [table(c, header, rows)],
    [
      ...(before ? verdictLines(latest, before, c) : ['There is one version so far.']),
      ...(isScored
        ? []
        : [c.dim("No run has a score. Add `judge: true` to the agent's file, or use `arnes rate`.")]),
    ],
  ]);
}

function verdictLines(latest: VersionFigures, before: VersionFigures, c: Colours): string[] {
  const [now, then] = [nameOf(latest), nameOf(before)];
  if (Math.min(latest.runs, before.runs) < EVIDENCE.runs)
    return [`It takes ${EVIDENCE.runs} runs of each to tell ${now} from ${then}.`];
  const moves = (measures: Measure[]): string =>
    measures.map((one) => `${one} ${COLUMNS[one].text(before)} → ${COLUMNS[one].text(latest)}`).join(', ');
  const lines = [
    ...(latest.worse.length > 0 ? [`${now} is ${c.red('worse')} than ${then}: ${moves(latest.worse)}.`] : []),
    ...(latest.better.length > 0
      ? [`${now} is ${c.green('better')} than ${then}: ${moves(latest.better)}.`]
      : []),
  ];
  const same = `${now} differs from ${then} by no more than chance would explain.`;
  return [...(lines.length > 0 ? lines : [same]), ...whyScoresUntested(latest, before)];
}

function whyScoresUntested(latest: VersionFigures, before: VersionFigures): string[] {
  if (latest.changed.includes('judge'))
    return ['Their scores are not compared, since the judge has changed too.'];
  const [fewer, more] = [latest.judged.n, before.judged.n].toSorted((a, b) => a - b) as [number, number];
  return more > 0 && fewer < EVIDENCE.runs
    ? [
        `Their scores are not compared: it takes ${EVIDENCE.runs} of each. Raise \`judge.share\` to get them sooner.`,
      ]
    : [];
}
