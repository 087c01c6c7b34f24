/** Starts children in order, restarts those that crash, and stops them in reverse. It is a service, so trees nest. */
import { stopwatch } from '../src/system/clock.ts';
import { messageOf, Obstacle } from '../src/system/errors.ts';
import { type Below, type Branch, belowOf, type Service } from '../src/system/service.ts';
import { pause } from '../src/system/timing.ts';
import type { Logger } from '../src/telemetry/log.ts';
import {
  affected,
  countRestart,
  needsRestart,
  type Policy,
  type Restart,
  restartDelayMs,
  STEADY_MS,
} from './restart-rules.ts';

export interface ChildSpec {
  name: string;
  /** Default: `permanent`. */
  restart?: Restart;
  start(): Service | Promise<Service>;
}

export interface SupervisorSpec extends Policy {
  name: string;
  log: Logger;
  /** Told of each crash, and of each child that has stayed up since its start. */
  onCrash?(child: string, error: unknown, inARow: number): void;
  onSteady?(child: string): void;
}

interface Child {
  spec: ChildSpec;
  /** Absent while it is down. */
  service?: Service;
  crashesInARow: number;
  restarts: number;
  lastCrash?: string;
  steady?: NodeJS.Timeout;
}

export class Supervisor implements Service {
  /** Rejects when it gives up. By then its children are stopped. */
  readonly ended: Promise<never>;
  readonly #spec: SupervisorSpec;
  readonly #stopping = new AbortController();
  readonly #uptime = stopwatch();
  #children: Child[] = [];
  #restarts: number[] = [];
  /** Children are started and stopped one at a time. */
  #lastChange: Promise<unknown> = Promise.resolve();
  #giveUp: (error: Error) => void = () => {};

  constructor(spec: SupervisorSpec) {
    this.#spec = spec;
    this.ended = new Promise((_, reject) => {
      this.#giveUp = reject;
    });
    this.ended.catch(() => {});
  }

  static start(spec: SupervisorSpec, children: ChildSpec[]): Promise<Supervisor> {
    return new Supervisor(spec).start(children);
  }

  /** A child that cannot start the first time is not tried again: the others are stopped, and this rejects. */
  async start(children: ChildSpec[]): Promise<this> {
    try {
      for (const child of children) await this.add(child);
      return this;
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  add(spec: ChildSpec): Promise<void> {
    return this.#change(async () => {
      if (this.#stopping.signal.aborted) throw new Error(`${this.#spec.name} is stopping`);
      const child = { spec, crashesInARow: 0, restarts: 0 };
      await this.#start(child);
      this.#children.push(child);
    });
  }

  /** The children that are waiting for a restart, here and in the supervisors below. */
  down(): string[] {
    return this.#children.flatMap(({ spec, service }) =>
      service instanceof Supervisor ? service.down() : service ? [] : spec.name,
    );
  }

  below(): Below {
    const children = this.#children.map(
      ({ spec, service, restarts, lastCrash }): Branch => ({
        name: spec.name,
        state: service ? 'up' : 'down',
        restarts,
        detail: lastCrash,
        children: [],
        ...belowOf(service),
      }),
    );
    return { strategy: this.#spec.strategy, children };
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.#change(() => this.#stop(this.#children));
  }

  async #start(child: Child): Promise<void> {
    const service = await child.spec.start();
    child.service = service;
    const exited = (crash?: { error: unknown }) =>
      this.#change(async () => child.service === service && this.#onExit(child, crash));
    void service.ended?.then(
      () => exited(),
      (error: unknown) => exited({ error }),
    );
    child.steady = setTimeout(() => {
      child.crashesInARow = 0;
      this.#spec.onSteady?.(child.spec.name);
    }, STEADY_MS);
  }

  /** Each is stopped whatever became of the others. */
  async #stop(children: readonly Child[]): Promise<void> {
    for (const child of children.toReversed()) {
      const { service } = child;
      child.service = undefined;
      clearTimeout(child.steady);
      await service
        ?.stop()
        .catch((error: unknown) =>
          this.#spec.log.error({ err: error }, `stopping ${child.spec.name} failed`),
        );
    }
  }

  async #onExit(child: Child, crash?: { error: unknown }): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    const { name, restart = 'permanent' } = child.spec;
    const restarts = needsRestart(restart, crash !== undefined);
    const group = restarts ? affected(this.#spec.strategy, this.#children, child) : [child];
    const error = crash?.error ?? new Error('it ended by itself');
    if (crash || restarts) this.#spec.log.error({ err: error }, `${name} has crashed`);
    if (restarts) child.lastCrash = messageOf(error);
    await this.#stop(group);
    const returning = restarts ? group.filter(({ spec }) => spec.restart !== 'temporary') : [];
    this.#children = this.#children.filter((other) => !group.includes(other) || returning.includes(other));
    if (!restarts) return;

    this.#spec.onCrash?.(name, error, ++child.crashesInARow);
    const counted = countRestart(this.#spec, this.#restarts, this.#uptime());
    if (!counted) {
      this.#stopping.abort();
      await this.#stop(this.#children);
      return this.#giveUp(
        new Obstacle(`${this.#spec.name} gave up, as ${name} keeps crashing: ${messageOf(error)}`),
      );
    }
    this.#restarts = counted;
    // The wait is outside the queue of changes, so that it holds up neither a stop nor another child's restart.
    void pause(restartDelayMs(this.#spec, child.crashesInARow), this.#stopping.signal).then(() =>
      this.#change(() => this.#restart(returning)),
    );
  }

  async #restart(group: readonly Child[]): Promise<void> {
    for (const child of group) {
      if (this.#stopping.signal.aborted || !this.#mayStart(child)) continue;
      try {
        await this.#start(child);
        child.restarts++;
        this.#spec.log.warn(`${child.spec.name} was started again`);
      } catch (error) {
        return this.#onExit(child, { error });
      }
    }
  }

  /** Unless children are independent, one that an earlier child's crash has overtaken waits for that child's restart. */
  #mayStart(child: Child): boolean {
    const earlier =
      this.#spec.strategy === 'one_for_one' ? [] : this.#children.slice(0, this.#children.indexOf(child));
    return !child.service && earlier.every(({ service }) => service);
  }

  #change<Result>(change: () => Promise<Result>): Promise<Result> {
    const changed = this.#lastChange.then(change);
    this.#lastChange = changed.catch(() => {});
    return changed;
  }
}
