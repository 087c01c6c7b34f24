/** Holds a run's answer against its agent's `verify`, the cheapest checks first. */
import { type Check, checksOn } from '../src/config/checks.ts';
import { SECOND } from '../src/config/duration.ts';
import { judgementIn, judgeRequest, PASS_MARK } from '../src/context/judge.ts';
import { checkByCommand, type Finding } from '../src/executor/check-command.ts';
import { answerOf, isSilent } from '../src/journal/run-state.ts';
import { SCALE } from '../src/journal/scores.ts';
import { pause } from '../src/system/timing.ts';
import { flawIn } from '../src/validators/checks.ts';
import { consult } from './consult.ts';
import type { RunScope } from './scope.ts';
import { stepLimitVerdict } from './verdicts.ts';

export async function verify(scope: RunScope): Promise<void> {
  const { lease, signal } = scope;
  const { run } = lease;
  const isFirst = run.verifications.length === 0;
  // A report of nothing is not sent, but it is no way out for an answer that has been rejected.
  const isExempt = isFirst && run.admitted.route === 'scheduled' && isSilent(run);
  const found = isExempt ? undefined : await firstFinding(scope, answerOf(run)?.text.trim() ?? '');
  if (signal.aborted) return;
  const { isUnchecked, ...finding } = found ?? {};
  const mends = found && isFirst && !isUnchecked && !stepLimitVerdict(run);
  await lease.append({
    type: 'verified',
    step: run.steps.length,
    ...finding,
    exempt: isExempt || undefined,
    mends: mends || undefined,
  });
}

async function firstFinding(scope: RunScope, answer: string): Promise<Finding | undefined> {
  const { agent: name, route } = scope.lease.run.admitted;
  const agent = scope.toolbox.findAgent(name);
  if (typeof agent === 'string') return { flaw: `it could not be checked: ${agent}`, isUnchecked: true };
  const checks = checksOn(route, agent.verify);
  for (const way of [byRule, byCommand, byJudge]) {
    for (const check of checks) {
      const finding = await way(answer, check, scope);
      if (finding) return finding;
    }
  }
  return undefined;
}

type Way = (answer: string, check: Check, scope: RunScope) => Promise<Finding | undefined>;

const byRule: Way = async (answer, check, { toolbox }) => {
  const flaw = flawIn(answer, check);
  const said = flaw && check.schema && `The schema is ${JSON.stringify(check.schema)}`;
  return flaw ? { flaw: toolbox.redact(flaw), said: said && toolbox.redact(said) } : undefined;
};

const byCommand: Way = async (answer, { command, timeout }, scope) => {
  if (!command) return undefined;
  const span = scope.span.child('verify command', () => ({}));
  const finding = await checkByCommand(answer, { command, timeout }, scope);
  span.end(finding && (finding.isUnchecked ? 'unchecked' : 'rejected'));
  return finding;
};

/** Each of its models is given a second try, since one hiccup would otherwise make a good run partial. */
const byJudge: Way = async (answer, { judge, model: names = [] }, scope) => {
  if (judge === undefined) return undefined;
  const { lease, models, toolbox, signal } = scope;
  for (const [attempt, name] of [...names, ...names].entries()) {
    if (attempt === names.length) await pause(SECOND, signal);
    const model = models.get(name);
    if (!model || signal.aborted) continue;
    const question = judgeRequest(lease.run, { answer, criteria: toolbox.redact(judge) }, model);
    const judged = judgementIn((await consult(scope, 'judging', { name, model, ...question })) ?? '');
    if (!judged) continue;
    const flaw = `its judge gave it ${judged.score} of ${SCALE.best}`;
    return judged.score >= PASS_MARK ? undefined : { flaw, said: toolbox.redact(judged.why) };
  }
  const why = lease.run.consulted.at(-1)?.failure ?? 'its reply had no score';
  return { flaw: `no judge could check it: ${why}`, isUnchecked: true };
};
