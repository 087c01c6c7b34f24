/** A run's two labels. They are a fold over what it has read, so they only grow, and nothing that a model says can clear them. */
import { LABELS, type Label } from '../config/words.ts';
import { shorten } from '../system/text.ts';
import { distinctSources, type Heritage, type Sources } from './heritage.ts';
import { allCalls, type CallState, errandsAndCalls, type RunState } from './run-state.ts';

export const labelsOf = (result: { labels?: Label[] } | undefined): readonly Label[] =>
  result ? (result.labels ?? LABELS) : [];

export function sourceOf({ tool, args }: Pick<CallState, 'tool' | 'args'>): string {
  const given = JSON.stringify(args);
  return given === '{}' ? tool : `${tool} ${shorten(given, 80)}`;
}

/** What the command of a `verify` prints may be anything that it has read. */
export const VERIFIER = 'the command of `verify`';

export const GIVEN_DATA = "the task's data";

/** What other runs have handed to this one. */
export const inheritedBy = (run: RunState): Heritage[] =>
  [
    run.admitted.heritage,
    run.admitted.dataHeritage,
    run.prepared?.thread?.heritage,
    ...allCalls(run).map(({ result }) => result?.heritage),
  ].filter((one) => one !== undefined);

export function sourcesOf(run: RunState): Sources {
  const [calls, inherited] = [errandsAndCalls(run), inheritedBy(run)];
  const behind = (label: Label): string[] => [
    ...inherited.flatMap((one) => one[label]),
    ...calls.filter(({ result }) => labelsOf(result).includes(label)).map(sourceOf),
    ...run.verifications.filter(({ labels }) => labels?.includes(label)).map(() => VERIFIER),
  ];
  // What is gathered has labels of its own, and names the data that was there before it.
  const given = run.admitted.data && !run.gathered ? [GIVEN_DATA] : [];
  const described = (run.prepared?.foreignTools ?? []).map((tool) => `the description of ${tool}`);
  return {
    untrusted: distinctSources([...given, ...described, ...behind('untrusted')]),
    private: distinctSources([...(run.prepared?.memory ? ['memory'] : []), ...behind('private')]),
  };
}
