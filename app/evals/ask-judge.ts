/** A judge's score for an answer, asked from outside any run. */
import { ask } from '../../actors/ask.ts';
import { type Judgement, judgementIn, judgeRequest } from '../../src/context/judge.ts';
import type { RunState } from '../../src/journal/run-state.ts';
import { oneLine } from '../../src/system/text.ts';
import { Span } from '../../src/telemetry/spans.ts';
import { tracingOf } from '../../src/telemetry/tracing.ts';
import type { Fleet } from '../operations/fleet.ts';
import { metered } from './metered.ts';

export type Asked = { costUsd: number } & (
  | { judgement: Judgement; model: string }
  | { judgement?: undefined; failure: string }
);

interface Bench {
  fleet: Pick<Fleet, 'redis' | 'setup'>;
  signal: AbortSignal;
  span?: Span;
}

/** Asks each of `models` in turn, until one gives a score. The run's agent pays. It rejects if the signal aborts. */
export async function askJudge(
  run: RunState,
  { answer, criteria, models }: { answer: string; criteria?: string; models: readonly string[] },
  { fleet, signal, span = Span.none(tracingOf(fleet.setup)) }: Bench,
): Promise<Asked> {
  const { redact } = fleet.setup;
  let [costUsd, failure] = [0, 'it has no model'];
  for (const name of models) {
    const own = fleet.setup.models.get(name);
    if (!own) continue;
    const question = judgeRequest(run, { answer, criteria: criteria && redact(criteria) }, own);
    const model = metered(own, { fleet, agent: run.admitted.agent });
    const asked = await ask({ signal, span }, { name, model, ...question });
    if (!asked) throw signal.reason;
    const { attempt, measured } = asked;
    costUsd += measured.costUsd;
    const judgement = attempt.ok ? judgementIn(redact(attempt.text)) : undefined;
    if (judgement) return { judgement, model: name, costUsd };
    failure = `the judge "${name}": ${attempt.ok ? 'its reply had no score' : oneLine(redact(attempt.detail), 500)}`;
  }
  return { failure, costUsd };
}
