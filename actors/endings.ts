/** When a run is over, and with what outcome. The harness decides this from the journal, whatever the model claims. */
import { agentFile } from '../src/config/agent.ts';
import type { Ending, Fault, Reason } from '../src/journal/events.ts';
import { allCalls, answerOf, type CallState, openCalls, type RunState } from '../src/journal/fold.ts';
import type { Lease } from '../src/journal/lease.ts';
import { iso } from '../src/system/clock.ts';
import { count, oneLine } from '../src/system/text.ts';

export type Verdict = Omit<Ending, 'output'>;

/** A tool can be what brings its worker down. A wait for a model cannot, so that is given more chances. */
const MAX_FRUITLESS_RESUMES = { inCalls: 5, elsewhere: 20 };

/** The verdict that the journal calls for; undefined while the run should go on. */
export function verdictOf(run: RunState): Verdict | undefined {
  const answer = answerOf(run);
  if (answer) {
    const cut = answer.cut
      ? [{ reason: 'answer_cut' as const, detail: "the answer stopped at the model's maxOutput" }]
      : [];
    const [gap] = [...gapsOf(run), ...cut];
    return gap
      ? { outcome: 'partial', ...gap }
      : { outcome: 'done', reason: 'answered', detail: 'the model answered' };
  }
  const failure = run.failures.at(-1);
  if (failure?.action === 'fail') {
    return {
      outcome: 'failed',
      reason: 'model_failed',
      detail: `model "${failure.model}": ${failure.detail}`,
    };
  }
  const limits = run.prepared?.limits;
  if (!limits || openCalls(run).length > 0) return undefined;
  const raise = (key: string): string => `raise limits.${key} in ${agentFile(run.admitted.agent)}`;
  if (run.steps.length >= limits.steps) {
    return {
      outcome: 'partial',
      reason: 'step_limit',
      detail: `no answer after ${count(limits.steps, 'step')}; ${raise('steps')}`,
    };
  }
  if (run.costUsd > 0 && run.costUsd >= limits.usd) {
    return {
      outcome: 'partial',
      reason: 'budget',
      detail: `the run has spent its $${limits.usd}; ${raise('usd')}`,
    };
  }
  return undefined;
}

/** Why a run that was just claimed may not go on. */
export function verdictOnClaim(
  { run, overdue }: Pick<Lease, 'run' | 'overdue'>,
  now: number,
): Verdict | undefined {
  const { lateAt } = run.admitted;
  if (lateAt !== undefined && run.epoch > 1 && now >= lateAt) {
    return {
      outcome: 'partial',
      reason: 'late',
      detail: `it was interrupted, and \`late\` let it resume only until ${iso(lateAt)}`,
    };
  }
  // Waiting in line behind other runs is not lateness. Waiting for a fleet that was down is.
  if (lateAt !== undefined && overdue) {
    return {
      outcome: 'missed',
      reason: 'late',
      detail: `no worker was up, and \`late\` let it start only until ${iso(lateAt)}`,
    };
  }
  const tools = openCalls(run).map(({ tool }) => tool);
  if (run.fruitlessResumes > MAX_FRUITLESS_RESUMES[tools.length > 0 ? 'inCalls' : 'elsewhere']) {
    const during = tools.length > 0 ? `calling ${tools.join(', ')}` : 'waiting for the model';
    return {
      outcome: 'failed',
      reason: 'resume_limit',
      detail: `its worker died ${run.fruitlessResumes} times in a row while ${during}`,
    };
  }
  return undefined;
}

/** Adds what the owner must know: every gap, and for a run with no answer, the writes that it did make. */
export function endingOf(run: RunState, verdict: Verdict): Ending {
  const answer = answerOf(run)?.text.trim() ?? '';
  if (verdict.outcome === 'done') return { ...verdict, output: answer };
  const detail = [...new Set([verdict.detail, ...gapsOf(run).map((gap) => gap.detail)])].join('; ');
  const writes = allCalls(run).filter(({ result }) => result && !result.fault && result.risk !== 'green');
  const done = answer === '' && writes.length > 0 ? ` Writes made: ${tally(writes)}.` : '';
  return {
    ...verdict,
    detail,
    output:
      `${answer}\n\n[arnes] This run's outcome is ${verdict.outcome}: ${detail}${done && `.${done}`}`.trim(),
  };
}

/** These faults are answers or slips, and leave nothing missing. */
const HARMLESS: readonly (Fault | undefined)[] = [undefined, 'not_found', 'no_such_tool'];

/** What is missing from the run's work, worst first. */
function gapsOf(run: RunState): { reason: Reason; detail: string }[] {
  const calls = allCalls(run);
  const lastPerTool = (wanted: (fault: Fault | undefined, tool: string) => boolean): CallState[] => [
    ...new Map(
      calls.filter(({ result, tool }) => wanted(result?.fault, tool)).map((call) => [call.tool, call]),
    ).values(),
  ];
  const answered = new Set(
    calls.filter(({ result }) => result && HARMLESS.includes(result.fault)).map(({ tool }) => tool),
  );
  const failed = (fault: Fault | undefined, tool: string): boolean =>
    !HARMLESS.includes(fault) && fault !== 'unknown' && fault !== 'denied' && !answered.has(tool);
  const gaps = (reason: Reason, verb: string, found: CallState[]) =>
    found.map(({ tool, result }) => ({
      reason,
      detail: `${tool}${verb}: ${oneLine(result?.text ?? '', 300).replace(/\.$/, '')}`,
    }));
  return [
    ...gaps(
      'unknown_effect',
      '',
      lastPerTool((fault) => fault === 'unknown'),
    ),
    ...gaps(
      'denied',
      '',
      lastPerTool((fault) => fault === 'denied'),
    ),
    ...gaps('tool_failed', ' failed', lastPerTool(failed)),
  ];
}

const tally = (calls: CallState[]): string =>
  [...new Set(calls.map(({ tool }) => tool))]
    .map((name) => `${name} (${count(calls.filter(({ tool }) => tool === name).length, 'call')})`)
    .join(', ');
