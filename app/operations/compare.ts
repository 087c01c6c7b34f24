/** An agent's versions side by side, each held against the one before. */
import type { Outcome } from '../../src/config/words.ts';
import { VERSION_PARTS } from '../../src/journal/events.ts';
import type { History } from '../../src/journal/history.ts';
import { MODE_AFTER, roundUsd } from '../../src/journal/run.ts';
import type { Score } from '../../src/journal/scores.ts';
import type { Summary } from '../../src/journal/summary.ts';
import { iso } from '../../src/system/clock.ts';
import { mean, quantiles, rankShift } from '../../src/system/numbers.ts';

/** A difference counts with this many runs on each side, if chance would give it once in 100 times, and it is this large. */
export const EVIDENCE = { runs: 5, deviations: 2.576, share: 0.1 };

/** Each with the way in which it is good for it to move. */
const MEASURES = { outcome: 1, score: 1, rating: 1, steps: -1, cost: -1, latency: -1 } as const;

export type Measure = keyof typeof MEASURES;

export interface VersionFigures {
  /** Null for the runs from before versions were recorded. */
  version: string | null;
  firstAt: string;
  lastAt: string;
  /** What differs from the version before. */
  changed: ((typeof VERSION_PARTS)[number] | 'judge')[];
  runs: number;
  outcomes: Partial<Record<Outcome, number>>;
  doneShare: number;
  judged: { n: number; mean: number | null };
  rated: { n: number; mean: number | null };
  /** Means, for a run. */
  steps: number;
  costUsd: number;
  medianMs: number;
  worse: Measure[];
  better: Measure[];
}

export interface Comparison {
  agent: string;
  /** The one that ran last comes last. */
  versions: VersionFigures[];
}

interface Sample {
  /** The version's id, and then its parts. Empty if it was not recorded. */
  digests: string[];
  runs: Summary[];
  /** Of its latest score by a judge. Only the scores under it count. */
  rubric?: string;
  values: Record<Measure, number[]>;
}

export async function compare(history: History, agent: string): Promise<Comparison> {
  const runs: Summary[] = [];
  for await (const batch of history.summaries({ agent }))
    for (const run of batch) if (isTelling(run)) runs.push(run);
  runs.sort((a, b) => a.admittedAt - b.admittedAt);
  const groups = new Map<string | undefined, Summary[]>();
  for (const run of runs) {
    const group = groups.get(run.version) ?? [];
    group.push(run);
    groups.set(run.version, group);
  }
  const scores = await history.scoresOf(runs);
  const samples = [...groups.values()]
    .toSorted((a, b) => (a.at(-1)?.admittedAt ?? 0) - (b.at(-1)?.admittedAt ?? 0))
    .map((group) => sampleOf(group, scores));
  return { agent, versions: samples.map((sample, place) => figuresOf(sample, samples[place - 1])) };
}

/** A run that was cancelled, or that never began, says nothing of its version. */
const isTelling = ({ isResearcher, outcome, version, steps }: Summary): boolean =>
  !isResearcher && outcome in MODE_AFTER && (version !== undefined || steps > 0);

function sampleOf(runs: Summary[], scores: Score[]): Sample {
  const ids = new Set(runs.map(({ runId }) => runId));
  const givenBy = (whom: Score['by']): Score[] =>
    scores.filter(({ by, runId }) => by === whom && ids.has(runId));
  const judged = givenBy('judge').toSorted((a, b) => a.at - b.at);
  const rubric = judged.at(-1)?.rubric;
  // A run that no model answered is cheap and quick, which is nothing to its credit.
  const worked = runs.filter(({ steps }) => steps > 0);
  const values = {
    outcome: runs.map(({ outcome }) => Number(outcome === 'done')),
    score: judged.filter((one) => one.rubric === rubric).map(({ score }) => score),
    rating: givenBy('owner').map(({ score }) => score),
    steps: worked.map(({ steps }) => steps),
    cost: worked.map(({ costUsd }) => costUsd),
    latency: worked.map(({ workedMs }) => workedMs),
  };
  return { digests: runs[0]?.version?.split('.') ?? [], runs, rubric, values };
}

function figuresOf({ digests, runs, rubric, values }: Sample, before: Sample | undefined): VersionFigures {
  const outcomes: VersionFigures['outcomes'] = {};
  for (const { outcome } of runs) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  const hasOtherJudge = Boolean(rubric && before?.rubric && rubric !== before.rubric);
  const changed = VERSION_PARTS.filter((_, place) => {
    const [was, is] = [before?.digests[place + 1], digests[place + 1]];
    return was && is && was !== is;
  });
  const moved = (way: number): Measure[] =>
    (Object.keys(MEASURES) as Measure[]).filter(
      (measure) =>
        before &&
        !(measure === 'score' && hasOtherJudge) &&
        shiftOf(measure, before.values[measure], values[measure]) === way * MEASURES[measure],
    );
  return {
    version: digests[0] ?? null,
    firstAt: iso(runs[0]?.admittedAt ?? 0),
    lastAt: iso(runs.at(-1)?.admittedAt ?? 0),
    changed: hasOtherJudge ? [...changed, 'judge'] : changed,
    runs: runs.length,
    outcomes,
    doneShare: mean(values.outcome) ?? 0,
    judged: { n: values.score.length, mean: mean(values.score) },
    rated: { n: values.rating.length, mean: mean(values.rating) },
    steps: mean(values.steps) ?? 0,
    costUsd: roundUsd(mean(values.cost) ?? 0),
    medianMs: quantiles(values.latency, 0.5)[0] ?? 0,
    worse: moved(-1),
    better: moved(1),
  };
}

/** 1 if the later values are clearly higher, -1 if clearly lower, and else 0. */
function shiftOf(measure: Measure, earlier: number[], later: number[]): number {
  if (Math.min(earlier.length, later.length) < EVIDENCE.runs) return 0;
  const [was, is] = [mean(earlier) ?? 0, mean(later) ?? 0];
  // With thousands of runs any difference is beyond chance, and one more word in a prompt would be "dearer".
  if (MEASURES[measure] < 0 && Math.abs(is - was) <= was * EVIDENCE.share) return 0;
  const shift = rankShift(earlier, later);
  return Math.abs(shift) >= EVIDENCE.deviations && shift * (is - was) > 0 ? Math.sign(shift) : 0;
}
