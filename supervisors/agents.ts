/** Claims runs for this worker, and sees each through its agent's breaker to its agent's actor. */

import { traceClaim } from '../actors/run-spans.ts';
import type { Means, RunScope } from '../actors/scope.ts';
import { HOUR, MINUTE } from '../src/config/duration.ts';
import { agentBreaker, type Health } from '../src/executor/guard.ts';
import { type Claimer, claim, type Wanted } from '../src/journal/lease.ts';
import { Braked } from '../src/journal/lease-errors.ts';
import { awaitedCall, isOwn, type RunState } from '../src/journal/run-state.ts';
import { lastRun } from '../src/journal/standing.ts';
import type { Service } from '../src/system/service.ts';
import { oneLine } from '../src/system/text.ts';
import { controllerUnder } from '../src/system/timing.ts';
import type { Logger } from '../src/telemetry/log.ts';
import type { Tracing } from '../src/telemetry/spans.ts';
import { AgentActors } from './agent-actors.ts';
import { BrakeWatch } from './brake-watch.ts';

export class AgentSupervisor implements Service {
  readonly ended: Promise<never>;
  readonly #actors: AgentActors;
  readonly #brakes: BrakeWatch;
  readonly #claimer: Claimer;
  readonly #means: Means;
  readonly #log: Logger;
  readonly #tracing: Tracing;

  constructor(claimer: Claimer, means: Means, log: Logger, tracing: Tracing) {
    this.#actors = new AgentActors(log);
    this.#brakes = new BrakeWatch(claimer);
    this.#claimer = claimer;
    this.#means = means;
    this.#log = log;
    this.#tracing = tracing;
    this.ended = this.#actors.ended;
  }

  /** Takes a run as far as it goes here: to its end, to a wait, or to the step at which this worker had to let it go. */
  async advance(wanted: Wanted, outer: AbortSignal): Promise<RunState | 'not_live' | 'not_its_turn'> {
    const lease = await claim(this.#claimer, wanted);
    if (typeof lease === 'string') return lease;

    const { runId, agent } = wanted;
    const traced = await traceClaim(this.#tracing, lease, this.#claimer.redis);
    const log = this.#log.child({ agent, runId, traceId: traced.traceId });
    const control = controllerUnder(outer);
    const abort = (reason: unknown): void => control.abort(reason);
    if (lease.brake) abort(new Braked(lease.brake));
    const scope = { ...this.#means, lease, signal: control.signal, abort, span: traced.span, log };
    const unwatch = this.#brakes.watch({ runId, abort, drain: () => this.#actors.drainOne(scope) });
    try {
      if (lease.run.epoch > 1) log.info(`resuming at step ${lease.run.steps.length + 1}`);
      await this.#supervise(scope);
      return lease.run;
    } catch (error) {
      abort(error);
      throw error;
    } finally {
      unwatch();
      report(lease.run, log);
      traced.end();
    }
  }

  drain(): void {
    this.#actors.drain();
  }

  stop(): Promise<void> {
    return this.#actors.stop();
  }

  async #supervise(scope: RunScope): Promise<void> {
    const { lease, guard, signal } = scope;
    const { admitted, prepared, errands } = lease.run;
    const hasBegun = prepared !== undefined || errands.length > 0;
    // The breaker holds back new work alone. The owner's own runs always go ahead.
    const insists = isOwn(admitted) || hasBegun || lease.overdue || signal.aborted;
    const [pass, last] = await Promise.all([
      guard({ name: agentBreaker(admitted.agent), run: lease.run, timeoutMs: HOUR, insists }),
      lastRun(this.#claimer.redis, admitted.agent),
    ]);
    if ('waitMs' in pass) {
      const detail = `its agent's breaker is open: ${pass.detail}`;
      return lease.append({
        type: 'parked',
        waitMs: Math.min(pass.waitMs, 5 * MINUTE),
        forModel: false,
        detail,
      });
    }
    try {
      await this.#actors.hold(scope, last?.mode ?? 'normal');
    } finally {
      await pass.leave(healthOf(lease.run));
    }
  }
}

/** An outage is the provider's fault, and has a breaker of its own. A run that got nowhere for want of money shows nothing. */
function healthOf({ ended, steps }: RunState): Health | undefined {
  if (ended?.outcome === 'failed')
    return ended.cause === 'outage'
      ? undefined
      : { kind: ended.reason, detail: oneLine(ended.detail, 200), blame: 'likely' };
  return ended?.outcome === 'done' || (ended?.outcome === 'partial' && steps.length > 0)
    ? 'sound'
    : undefined;
}

/** Logs how the run left this worker. */
function report(run: RunState, log: Logger): void {
  const { ended, waiting, parked, steps, costUsd } = run;
  if (!ended) {
    const asked = awaitedCall(run)?.asked;
    const wait = asked ? `waits for approval ${asked.approvalId}` : `parked: ${parked?.detail}`;
    log.info(waiting ? wait : `let go after step ${steps.length}`);
    return;
  }
  const { outcome, reason, detail } = ended;
  const figures = { outcome, reason, steps: steps.length, costUsd };
  log.info(figures, outcome === 'done' ? 'run done' : `run ${outcome}: ${detail}`);
}
