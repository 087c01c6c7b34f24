/** What a text quotes of the private sources behind a run. */
import type { EarlierTurn } from '../journal/events.ts';
import type { Heritage } from '../journal/heritage.ts';
import { inheritedBy, labelsOf, sourceOf, VERIFIER } from '../journal/labels.ts';
import { type CallState, errandsAndCalls, type RunState, succeeded } from '../journal/run-state.ts';
import { earlierTurnsOf } from '../journal/view.ts';
import { textsWithin } from '../system/text.ts';
import { piecesOf } from './passages.ts';
import { Wording } from './wording.ts';

interface PrivateText {
  source: string;
  text: string;
  /** What was written before it was read. A draft does not become private by being saved and read back. */
  known: () => string[];
}

export function quotesIn(text: string, run: RunState, alreadyPublic = ''): Heritage['quotes'] {
  const sources = privateTextsOf(run);
  if (sources.length === 0) return [];
  const wording = new Wording(text);
  let excused: Wording | undefined;
  // Many sources have the same writing before them.
  const knowns = new Map<PrivateText['known'], Wording>();
  return sources.flatMap((one) => {
    const isQuoted = (letters: string): boolean => {
      if (!wording.has(letters)) return false;
      excused ??= new Wording(alreadyPublic);
      if (excused.has(letters)) return false;
      const known = knowns.get(one.known) ?? new Wording(one.known().join('\n'));
      knowns.set(one.known, known);
      return !known.has(letters);
    };
    return piecesOf(one.text, isQuoted).map((piece) => ({ source: one.source, text: piece }));
  });
}

const wordsOf = ({ answer, calls }: EarlierTurn): string[] => [
  answer,
  ...calls.flatMap(({ args }) => textsWithin(args)),
];

/** What these calls' writes, appends and edits come to, for each file. All of it is the model's own writing. */
function draftsIn(calls: Pick<CallState, 'args'>[]): string[] {
  const drafts = new Map<unknown, string>();
  for (const { args } of calls) {
    const { path, content, append, old, new: fresh } = args;
    const draft = drafts.get(path) ?? '';
    if (typeof content === 'string') drafts.set(path, append ? draft + content : content);
    if (typeof old === 'string' && typeof fresh === 'string')
      drafts.set(
        path,
        draft.replace(old, () => fresh),
      );
  }
  return [...drafts.values()];
}

/** Whatever the model wrote earlier is excused only here. If it was a quotation itself, its own source still catches it. */
function privateTextsOf(run: RunState): PrivateText[] {
  const [turns, calls] = [earlierTurnsOf(run), errandsAndCalls(run)];
  const { task, parent, heritage } = run.admitted;
  const byOwner = (): string[] => [
    run.prepared?.system ?? '',
    ...turns.map((turn) => turn.task),
    ...(parent || heritage ? [] : [task]),
  ];
  const beforeRun = (): string[] => [...byOwner(), ...turns.flatMap(wordsOf)];
  const upTo = (index: number): string[] => [
    ...beforeRun(),
    ...textsWithin(calls[index]?.args),
    ...calls.slice(0, index).flatMap((call) => (succeeded(call) ? textsWithin(call.args) : [])),
    ...draftsIn([...turns.flatMap((turn) => turn.calls), ...calls.slice(0, index).filter(succeeded)]),
  ];
  return [
    ...(run.prepared?.memory ?? []).map(({ text }) => ({ source: 'memory', text, known: byOwner })),
    ...inheritedBy(run).flatMap(({ quotes }) => quotes.map((quote) => ({ ...quote, known: byOwner }))),
    ...turns
      .flatMap((turn) => turn.calls)
      .filter((call) => labelsOf(call).includes('private'))
      .map((call) => ({ source: sourceOf(call), text: call.result, known: beforeRun })),
    ...run.verifications
      .filter(({ labels }) => labels?.includes('private'))
      .map(({ said = '', step }) => ({
        source: VERIFIER,
        text: said,
        known: () => [...beforeRun(), run.steps[step - 1]?.reply.text ?? ''],
      })),
    ...calls.flatMap((call, index) =>
      labelsOf(call.result).includes('private')
        ? { source: sourceOf(call), text: call.result?.text ?? '', known: () => upTo(index) }
        : [],
    ),
  ];
}
