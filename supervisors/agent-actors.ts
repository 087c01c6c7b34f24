/** One supervised actor for each agent, started when its first run comes. */
import { type Actor, createActor } from 'xstate';
import { agentMachine } from '../actors/agent-machine.ts';
import type { RunScope } from '../actors/scope.ts';
import { MINUTE } from '../src/config/duration.ts';
import type { Mode } from '../src/config/words.ts';
import type { Service } from '../src/system/service.ts';
import type { Logger } from '../src/telemetry/log.ts';
import { Supervisor } from './supervisor.ts';

export class AgentActors implements Service {
  readonly ended: Promise<never>;
  readonly #supervisor: Supervisor;
  readonly #actors = new Map<string, Actor<typeof agentMachine>>();
  readonly #added = new Map<string, Promise<void>>();
  readonly #log: Logger;
  #draining = false;

  constructor(log: Logger) {
    this.#log = log;
    this.#supervisor = new Supervisor({
      name: 'agents',
      strategy: 'one_for_one',
      intensity: { restarts: 30, withinMs: MINUTE },
      backoff: { firstMs: 100, maxMs: 5000 },
      log,
    });
    this.ended = this.#supervisor.ended;
  }

  /** Gives a run to its agent's actor, until that releases it. If the actor crashes this rejects, and the journal has the run. */
  async hold(scope: RunScope, mode: Mode): Promise<void> {
    const actor = await this.#actorOf(scope.lease.run.admitted.agent, mode);
    const drain = (): void => this.drainOne(scope);
    const cleanups = [() => scope.signal.removeEventListener('abort', drain)];
    await new Promise<void>((resolve, reject) => {
      const released = actor.on('released', (event) => event.scope === scope && resolve());
      const gone = actor.subscribe({
        error: reject,
        complete: () => reject(new Error("its agent's actor was stopped")),
      });
      cleanups.push(released.unsubscribe.bind(released), gone.unsubscribe.bind(gone));
      scope.signal.addEventListener('abort', drain);
      actor.send({ type: 'run', scope, mode });
      if (this.#draining) drain();
    }).finally(() => cleanups.forEach((cleanup) => cleanup()));
  }

  /** Has every run let go once its current model call or tool call is recorded. */
  drain(): void {
    this.#draining = true;
    for (const actor of this.#actors.values()) actor.send({ type: 'drain' });
  }

  /** The same, for one run. */
  drainOne(only: RunScope): void {
    this.#actors.get(only.lease.run.admitted.agent)?.send({ type: 'drain', only });
  }

  stop(): Promise<void> {
    return this.#supervisor.stop();
  }

  async #actorOf(agent: string, mode: Mode): Promise<Actor<typeof agentMachine>> {
    const added =
      this.#added.get(agent) ??
      this.#supervisor.add({ name: `agent ${agent}`, start: () => this.#start(agent, mode) });
    this.#added.set(agent, added);
    await added;
    const actor = this.#actors.get(agent);
    if (!actor) throw new Error(`the actor of ${agent} is waiting for its restart`);
    return actor;
  }

  #start(agent: string, mode: Mode): Service {
    const actor = createActor(agentMachine, { input: { mode, log: this.#log.child({ agent }) } });
    const ended = new Promise((_, reject) => actor.subscribe({ error: reject }));
    this.#actors.set(agent, actor.start());
    return {
      ended,
      stop: async () => {
        this.#actors.delete(agent);
        actor.stop();
      },
    };
  }
}
