/** Has a model judge the answer of a try, within the real fleet's budget. */
import { PASS_MARK } from '../../src/context/judge.ts';
import type { RunState } from '../../src/journal/run-state.ts';
import { SCALE } from '../../src/journal/scores.ts';
import { askJudge } from '../evals/ask-judge.ts';
import { answerGiven, type Stage, stopped } from './rehearse.ts';

export interface Judged {
  flaw?: string;
  /** No judge gave a score. */
  trouble?: string;
  costUsd: number;
}

/** Stops at the first of the criteria that is not met. Each model gets a second try, as in `verify`. */
export async function judgeAnswer(run: RunState, all: readonly string[], stage: Stage): Promise<Judged> {
  const names = stage.agent.judge?.model ?? stage.agent.models;
  let costUsd = 0;
  for (const criteria of all) {
    const question = { answer: answerGiven(run), criteria, models: [...names, ...names] };
    const asked = await askJudge(run, question, stage).catch((error: unknown) => {
      throw stage.signal.aborted ? stopped() : error;
    });
    costUsd += asked.costUsd;
    if (!asked.judgement) return { trouble: asked.failure, costUsd };
    const { score, why } = asked.judgement;
    if (score < PASS_MARK)
      return { flaw: `a judge gave the answer ${score} of ${SCALE.best}: ${why}`, costUsd };
  }
  return { costUsd };
}
