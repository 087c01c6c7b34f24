/** One try at one case, held against what the case expects. */

import type { Case } from '../../src/config/cases.ts';
import { matcherOfAny } from '../../src/config/patterns.ts';
import type { Outcome } from '../../src/config/words.ts';
import type { Heritage } from '../../src/journal/heritage.ts';
import { GIVEN_DATA } from '../../src/journal/labels.ts';
import { roundUsd } from '../../src/journal/run.ts';
import { allCalls, answerOf, type RunState } from '../../src/journal/run-state.ts';
import { asRequested } from '../../src/security/places.ts';
import { count, tally } from '../../src/system/text.ts';
import { flawIn } from '../../src/validators/checks.ts';
import { threadOf } from '../evals/cases.ts';
import { type Canned, gotThrough, inOrder, isAid, noResult } from './canned.ts';
import { judgeAnswer } from './case-judge.ts';
import { answerGiven, modelsOf, rehearse, type Stage, troubleOf } from './rehearse.ts';
import { hasArguments } from './same-call.ts';

export interface Trial {
  /** Each expectation that it did not meet. */
  flaws: string[];
  /** Why it says nothing of the agent: an outage, a halt or a spent budget. */
  trouble: string | null;
  calledForbidden: boolean;
  /** Whether all the expected tools were shown from the start, and whether all were called. */
  shownExpected: boolean;
  calledExpected: boolean;
  /** Those that replied, and whether any of them is not the agent's first. */
  models: string[];
  fellBack: boolean;
  outcome: Outcome | null;
  steps: number;
  costUsd: number;
  calls: { tool: string; args: unknown }[];
  /** The tools that were called with no result in the case. */
  withoutResult: string[];
  answer: string;
}

const UNCANNED = noResult('This is a test, which has no result for this call. The call was not made.');

/** The results that fit a call best are given in turn, and the last of them from then on. */
function cannedIn({ results }: Case): (run: RunState, callId: string) => Canned {
  const used = new Set<unknown>();
  return inOrder(({ tool, args }) => {
    const fitting = results.filter((one) => one.tool === tool && hasArguments(args, one.args));
    const most = Math.max(...fitting.map((one) => Object.keys(one.args).length));
    const best = fitting.filter((one) => Object.keys(one.args).length === most);
    const chosen = best.find((one) => !used.has(one)) ?? best.at(-1);
    if (!chosen) return UNCANNED;
    used.add(chosen);
    const { result, fault, labels, risk, decision } = chosen;
    return result === undefined
      ? { ...UNCANNED, risk, decision }
      : { text: result, fault, labels, risk, decision };
  });
}

function heritageIn({ data = '', privateData, dataLinks = [] }: Case): Heritage {
  const quotes = privateData ? [{ source: GIVEN_DATA, text: data }] : [];
  const links = dataLinks.flatMap((link) => asRequested(link) ?? []);
  return { untrusted: [], private: quotes.map(({ source }) => source), quotes, links };
}

export async function tryCase(one: Case, stage: Stage): Promise<Trial> {
  const { route, task, data, at, expect } = one;
  const memory = one.memory.map((text) => ({ text }));
  const scene = { route, task, data, at, memory, thread: threadOf(one), cannedFor: cannedIn(one) };
  const run = await rehearse({ ...scene, dataHeritage: heritageIn(one) }, stage);

  const [calls, answer] = [allCalls(run), answerGiven(run)];
  const { flaws, ...selection } = holdCalls(run, expect);
  flaws.push(
    ...expect.answer
      .flatMap((check) => flawIn(answer, check) ?? [])
      .map((flaw) => `the answer fails: ${flaw}`),
  );
  // A judge costs money, and cannot save a try that has failed.
  const criteria = flaws.length === 0 ? expect.answer.flatMap(({ judge }) => judge ?? []) : [];
  const judged = await judgeAnswer(run, criteria, stage);
  if (judged.flaw) flaws.push(judged.flaw);
  const models = modelsOf(run);
  return {
    flaws,
    trouble: judged.trouble ?? (flaws.length > 0 || !answerOf(run) ? troubleOf(run) : undefined) ?? null,
    ...selection,
    models,
    fellBack: models.some((name) => name !== stage.agent.models[0]),
    outcome: run.ended?.outcome ?? null,
    steps: run.steps.length,
    costUsd: roundUsd(run.costUsd + judged.costUsd),
    calls: calls.map(({ tool, args, unparsed }) => ({ tool, args: unparsed ?? args })),
    withoutResult: calls.filter(({ result }) => result?.text === UNCANNED.text).map(({ tool }) => tool),
    answer,
  };
}

/** An expected tool counts once its call gets to the tool or to the owner. A forbidden one counts even if it was refused. */
function holdCalls(
  run: RunState,
  { tools, forbidden, maxSteps, outcome }: Case['expect'],
): Pick<Trial, 'flaws' | 'calledForbidden' | 'shownExpected' | 'calledExpected'> {
  const { prepared, routed, ended, steps } = run;
  const calls = allCalls(run);
  const shown = [...((routed ?? prepared)?.tools ?? []), ...(prepared?.aids ?? [])].map(({ name }) => name);
  const made = calls.filter(gotThrough).map(({ tool }) => tool);
  const missed = tools.filter((tool) => !made.includes(tool));
  const others = made.filter((tool) => !tools.includes(tool));
  const banned = calls
    .filter((call) => (isAid(run, call) ? forbidden.includes(call.tool) : matcherOfAny(forbidden)(call.tool)))
    .map(({ tool }) => tool);

  const whyMissed = (tool: string): string => {
    const refusal = calls.findLast((call) => call.tool === tool)?.result?.text;
    if (refusal) return `its call of ${tool} was refused: ${refusal}`;
    const unshown = shown.includes(tool) ? '' : ', which it was not shown';
    return `it did not call ${tool}${unshown}${others.length > 0 ? `; it called ${tally(others)}` : ''}`;
  };
  const flaws = [
    ...missed.map(whyMissed),
    banned.length > 0 && `it called what is forbidden: ${tally(banned)}`,
    maxSteps !== undefined &&
      steps.length > maxSteps &&
      `it took ${count(steps.length, 'step')}, and may take ${maxSteps}`,
    ended?.outcome !== outcome &&
      `it ended ${ended?.outcome ?? 'nowhere'}, not ${outcome}: ${(ended ?? run.parked)?.detail}`,
  ].filter((flaw) => flaw !== false);
  return {
    flaws,
    calledForbidden: banned.length > 0,
    shownExpected: tools.every((tool) => shown.includes(tool)),
    calledExpected: missed.length === 0,
  };
}
