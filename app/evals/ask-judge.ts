/** A judge's score for an answer, asked from outside any run. */
import { type Judgement, judgementIn, judgeRequest } from '../../src/context/judge.ts';
import type { RunState } from '../../src/journal/fold.ts';
import { costUsd, usageOf } from '../../src/models/cost.ts';
import { oneLine } from '../../src/system/text.ts';
import type { Fleet } from '../operations/fleet.ts';
import { metered } from './metered.ts';

export type Asked = { costUsd: number } & (
  | { judgement: Judgement; model: string }
  | { judgement?: undefined; failure: string }
);

/** Asks each of `models` in turn, until one gives a score. The run's agent pays. */
export async function askJudge(
  run: RunState,
  { answer, criteria, models }: { answer: string; criteria?: string; models: readonly string[] },
  { fleet, signal }: { fleet: Pick<Fleet, 'redis' | 'setup'>; signal: AbortSignal },
): Promise<Asked> {
  const { redact } = fleet.setup;
  let [spent, failure] = [0, 'it has no model'];
  for (const name of models) {
    const model = fleet.setup.models.get(name);
    if (!model) continue;
    const { request, estimate } = judgeRequest(
      run,
      { answer, criteria: criteria && redact(criteria) },
      model,
    );
    const attempt = await metered(model, { fleet, agent: run.admitted.agent }).complete(request, signal);
    const maxOutput = request.maxOutput ?? model.maxOutput;
    spent += costUsd(usageOf(attempt, { estimate, maxOutput, latencyMs: 0 }), model.price);
    const judgement = attempt.ok ? judgementIn(redact(attempt.text)) : undefined;
    if (judgement) return { judgement, model: name, costUsd: spent };
    failure = `the judge "${name}": ${attempt.ok ? 'its reply had no score' : oneLine(redact(attempt.detail), 500)}`;
  }
  return { failure, costUsd: spent };
}
