/** Keeps one actor for each agent, and hands it the runs that this worker claims. */
import { type Actor, createActor } from 'xstate';
import { agentMachine } from '../actors/agent-machine.ts';
import type { Means, RunScope } from '../actors/scope.ts';
import type { Mode } from '../src/config/words.ts';
import type { RunState } from '../src/journal/fold.ts';
import { type Claimer, claim, type Lease, type Wanted } from '../src/journal/lease.ts';
import { lastRun } from '../src/journal/standing.ts';
import type { Logger } from '../src/telemetry/log.ts';
import { endSpan, fromTraceparent, startSpan } from '../src/telemetry/spans.ts';

export class AgentSupervisor {
  readonly #actors = new Map<string, Actor<typeof agentMachine>>();
  readonly #claimer: Claimer;
  readonly #means: Means;
  readonly #log: Logger;
  #draining = false;

  constructor(claimer: Claimer, means: Means, log: Logger) {
    this.#claimer = claimer;
    this.#means = means;
    this.#log = log;
  }

  /** Takes a run as far as it goes here: to its end, or to the step at which this worker had to let it go. */
  async advance(wanted: Wanted, signal: AbortSignal): Promise<RunState | 'not_live' | 'not_its_turn'> {
    const [lease, last] = await Promise.all([
      claim(this.#claimer, wanted),
      lastRun(this.#claimer.redis, wanted.agent),
    ]);
    if (typeof lease === 'string') return lease;

    const { runId, agent } = wanted;
    const { route, traceparent } = lease.run.admitted;
    const attributes = { 'gen_ai.agent.name': agent, 'arnes.run.id': runId, 'arnes.route': route };
    const agentSpan = startSpan(`invoke_agent ${agent}`, fromTraceparent(traceparent), {
      ...attributes,
      'gen_ai.operation.name': 'invoke_agent',
    });
    const span = startSpan(`run ${agent}`, agentSpan.spanContext(), {
      ...attributes,
      'arnes.epoch': lease.run.epoch,
    });
    const log = this.#log.child({ agent, runId });
    try {
      if (lease.run.epoch > 1) log.info(`resuming at step ${lease.run.steps.length + 1}`);
      await this.#hold({ ...this.#means, lease, signal, span, log }, last?.mode ?? 'normal');
      return lease.run;
    } finally {
      const failure = report(lease, log);
      endSpan(span.setAttribute('arnes.outcome', lease.run.ended?.outcome ?? 'none'), failure);
      endSpan(agentSpan, failure);
    }
  }

  /** Has every run let go once its current model call or tool call is recorded. */
  drain(): void {
    this.#draining = true;
    for (const actor of this.#actors.values()) actor.send({ type: 'drain' });
  }

  #hold(scope: RunScope, mode: Mode): Promise<void> {
    const actor = this.#actorOf(scope.lease.run.admitted.agent, mode);
    const drain = (): void => actor.send({ type: 'drain', only: scope });
    const cleanups = [() => scope.signal.removeEventListener('abort', drain)];
    return new Promise<void>((resolve, reject) => {
      const released = actor.on('released', (event) => event.scope === scope && resolve());
      const crashed = actor.subscribe({ error: reject });
      cleanups.push(released.unsubscribe.bind(released), crashed.unsubscribe.bind(crashed));
      scope.signal.addEventListener('abort', drain);
      actor.send({ type: 'run', scope, mode });
      if (this.#draining) drain();
    }).finally(() => cleanups.forEach((cleanup) => cleanup()));
  }

  /** An actor that has crashed is replaced. Its runs are in their journals, so nothing goes with it. */
  #actorOf(agent: string, mode: Mode): Actor<typeof agentMachine> {
    const known = this.#actors.get(agent);
    if (known?.getSnapshot().status === 'active') return known;
    const actor = createActor(agentMachine, { input: { mode, log: this.#log.child({ agent }) } }).start();
    this.#actors.set(agent, actor);
    return actor;
  }
}

/** Logs how the run left this worker, and gives the reason if it did not end well. */
function report({ run: { ended, steps, costUsd } }: Lease, log: Logger): string | undefined {
  if (!ended) {
    log.info(`let go after step ${steps.length}`);
    return undefined;
  }
  const { outcome, reason, detail } = ended;
  const figures = { outcome, reason, steps: steps.length, costUsd };
  log.info(figures, outcome === 'done' ? 'run done' : `run ${outcome}: ${detail}`);
  return outcome === 'done' ? undefined : reason;
}
