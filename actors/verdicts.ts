/** When a run is over, and with what outcome. The harness decides this from the journal, whatever the model claims. */
import { agentFile } from '../src/config/agent.ts';
import { formatDuration } from '../src/config/duration.ts';
import type { Verdict } from '../src/journal/events.ts';
import type { Lease } from '../src/journal/lease.ts';
import type { Brake } from '../src/journal/lease-errors.ts';
import { answerOf, awaitsVerifying, isOwn, openCalls, type RunState } from '../src/journal/run-state.ts';
import { iso } from '../src/system/clock.ts';
import { count } from '../src/system/text.ts';
import { errandsSuffice } from './errand-verdicts.ts';
import { gapsOf } from './gaps.ts';
import { outlastedBy } from './outage.ts';

/** A tool can be what brings its worker down. A wait for a model cannot, so that is given more chances. */
const MAX_FRUITLESS_RESUMES = { inCalls: 5, elsewhere: 20 };

const raise = (run: RunState, key: string): string =>
  `raise limits.${key} in ${agentFile(run.admitted.agent)}`;

/** The verdict of a run that has its last answer or needs none, or that was being wrapped up. */
export function finalVerdict(run: RunState): Verdict | undefined {
  if (run.wrappingUp) {
    const { outcome, reason, detail, cause } = run.wrappingUp;
    return { outcome, reason, detail, cause };
  }
  if (!run.prepared) return errandsSuffice(run);
  const answer = answerOf(run);
  if (!answer || awaitsVerifying(run) || run.verifications.at(-1)?.mends) return undefined;
  const cut = answer.cut
    ? [
        {
          reason: 'answer_cut' as const,
          detail: "the answer stopped at the model's maxOutput, or at what its budget could afford",
        },
      ]
    : [];
  const [gap] = [...gapsOf(run), ...cut];
  return gap
    ? { outcome: 'partial', ...gap }
    : { outcome: 'done', reason: 'answered', detail: 'the model answered' };
}

export function stepLimitVerdict(run: RunState): Verdict | undefined {
  const steps = run.prepared?.limits.steps ?? Number.POSITIVE_INFINITY;
  if (run.steps.length < steps) return undefined;
  return {
    outcome: 'partial',
    reason: 'step_limit',
    detail: `no answer after ${count(steps, 'step')}; ${raise(run, 'steps')}`,
  };
}

export const timeoutVerdict = (run: RunState): Verdict => ({
  outcome: 'partial',
  reason: 'timeout',
  detail: `no answer within ${formatDuration(run.prepared?.limits.timeoutMs ?? 0)}; ${raise(run, 'timeout')}`,
});

/** A halt ends only the runs that the owner is waiting for. The others go on when it is lifted. */
export function brakeVerdict(run: RunState, brake: Brake | undefined): Verdict | undefined {
  if (brake === 'cancelled')
    return { outcome: 'cancelled', reason: 'cancelled', detail: 'the owner cancelled it' };
  // A halt that has withdrawn the run's approval ends it, even if it has been lifted since.
  const wasWithdrawn = openCalls(run).some(({ decided }) => decided?.decision === 'cancelled');
  if (wasWithdrawn)
    return { outcome: 'cancelled', reason: 'halted', detail: 'the fleet was halted while it waited' };
  return brake === 'halted' && isOwn(run.admitted)
    ? { outcome: 'cancelled', reason: 'halted', detail: 'the fleet is halted; `arnes unhalt` lifts that' }
    : undefined;
}

/** Why a run that was just claimed may not go on. */
export function verdictOnClaim(
  { run, overdue }: Pick<Lease, 'run' | 'overdue'>,
  now: number,
): Verdict | undefined {
  const { admitted, parked, prepared } = run;
  const { lateAt } = admitted;
  const resumesLate = lateAt !== undefined && run.epoch > 1 && now >= lateAt;
  if (resumesLate && parked?.forModel) return outlastedBy(parked);
  if (resumesLate && (prepared || run.errands.length > 0))
    return {
      outcome: 'partial',
      reason: 'late',
      detail: `it was interrupted, and \`late\` let it resume only until ${iso(lateAt)}`,
      cause: 'late',
    };
  // Waiting in line behind other runs is not lateness. Waiting for a fleet that was down, or a line that was stuck, is.
  if (resumesLate || (lateAt !== undefined && overdue))
    return {
      outcome: 'missed',
      reason: 'late',
      detail: `it could not start by ${iso(lateAt)}, as \`late\` requires`,
    };

  const tools = openCalls(run).map(({ tool }) => tool);
  if (run.fruitlessResumes <= MAX_FRUITLESS_RESUMES[tools.length > 0 ? 'inCalls' : 'elsewhere'])
    return undefined;
  const during = tools.length > 0 ? `calling ${tools.join(', ')}` : 'waiting for the model';
  return {
    outcome: 'failed',
    reason: 'resume_limit',
    detail: `its worker died ${run.fruitlessResumes} times in a row while ${during}`,
  };
}
