/** Has a model judge the answer of a try, within the real fleet's budget. */
import { judgementIn, judgeRequest, PASS_MARK } from '../../src/context/judge.ts';
import type { RunState } from '../../src/journal/fold.ts';
import { SCALE } from '../../src/journal/scores.ts';
import { costUsd, usageOf } from '../../src/models/cost.ts';
import { oneLine } from '../../src/system/text.ts';
import { metered } from '../evals/metered.ts';
import { answerGiven, type Stage, stopped } from './rehearse.ts';

export interface Judged {
  flaw?: string;
  /** No judge gave a score. */
  trouble?: string;
  costUsd: number;
}

/** Stops at the first of the criteria that is not met. */
export async function judgeAnswer(run: RunState, all: readonly string[], stage: Stage): Promise<Judged> {
  let spent = 0;
  for (const criteria of all) {
    const judged = await judge(run, criteria, stage).catch((error: unknown) => {
      throw stage.signal.aborted ? stopped() : error;
    });
    spent += judged.costUsd;
    if (judged.flaw ?? judged.trouble) return { ...judged, costUsd: spent };
  }
  return { costUsd: spent };
}

/** Each model gets a second try, as in `verify`. */
async function judge(run: RunState, criteria: string, { fleet, agent, signal }: Stage): Promise<Judged> {
  const { models, redact } = fleet.setup;
  const names = agent.judge?.model ?? agent.models;
  let [spent, trouble] = [0, ''];
  for (const name of [...names, ...names]) {
    const model = models.get(name);
    if (!model) continue;
    const judged = { answer: answerGiven(run), criteria: redact(criteria) };
    const { request, estimate } = judgeRequest(run, judged, model);
    const attempt = await metered(model, { fleet, agent: agent.name }).complete(request, signal);
    const maxOutput = request.maxOutput ?? model.maxOutput;
    spent += costUsd(usageOf(attempt, { estimate, maxOutput, latencyMs: 0 }), model.price);
    const { score, why } = (attempt.ok && judgementIn(redact(attempt.text))) || {};
    if (score !== undefined) {
      const flaw = `a judge gave the answer ${score} of ${SCALE.best}: ${why}`;
      return { flaw: score < PASS_MARK ? flaw : undefined, costUsd: spent };
    }
    trouble = `the judge "${name}": ${attempt.ok ? 'its reply had no score' : oneLine(redact(attempt.detail), 500)}`;
  }
  return { trouble, costUsd: spent };
}
