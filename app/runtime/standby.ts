/** `arnes worker` on an outside Redis: it works while it is like the hub, and stands aside, saying why, while it is not. */
import { once } from 'node:events';
import type { RunWorker } from '../../queues/worker.ts';
import { SECOND } from '../../src/config/duration.ts';
import { announceAside } from '../../src/store/presence.ts';
import { repeat, type Service } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import { logFailure } from '../../src/telemetry/log.ts';
import type { Fleet } from '../operations/fleet.ts';
import { GRACE_MS } from './lifecycle.ts';
import { comparerOf, type Likeness } from './likeness.ts';
import { whyOnHub } from './placement.ts';

export class Standby implements Service {
  readonly ended: Promise<unknown>;
  readonly #fleet: Fleet;
  readonly #compare: () => Promise<Likeness>;
  readonly #hurry: AbortSignal;
  readonly #stopping = new AbortController();
  readonly #services: { rounds?: Service; notice?: Service } = {};
  #end!: (how: Promise<unknown>) => void;
  #likeness: Likeness = { isCopy: false };
  #worker?: RunWorker;
  #leaving?: Promise<void>;
  /** When the calls in flight are aborted. Only a stop of the process sets that time. */
  #deadline?: Promise<unknown>;

  static async start(fleet: Fleet, hurry: AbortSignal): Promise<Standby> {
    const standby = new Standby(fleet, hurry);
    await standby.#review();
    const onError = logFailure(fleet.setup.log, 'comparing this home with the hub');
    standby.#services.rounds = repeat(SECOND, () => standby.#review(), onError, 0);
    return standby;
  }

  private constructor(fleet: Fleet, hurry: AbortSignal) {
    this.#fleet = fleet;
    this.#hurry = hurry;
    this.#compare = comparerOf(fleet.setup, fleet.redis);
    this.ended = new Promise((resolve) => {
      this.#end = resolve;
    });
  }

  async stop(): Promise<void> {
    const left = this.#leave();
    this.#stopping.abort();
    await Promise.all([left, this.#services.rounds?.stop(), this.#services.notice?.stop()]);
  }

  async #review(): Promise<void> {
    const { redis, setup } = this.#fleet;
    const [before, now] = [this.#likeness, await this.#compare()];
    if (this.#stopping.signal.aborted) return;
    this.#likeness = now;
    if (now.isCopy && !before.isCopy) this.#tellWhatStays();
    // It has said which kind of home it has, and joins anew to say otherwise.
    if (now.whyAside !== undefined || now.isCopy !== before.isCopy) void this.#leave();
    if (now.whyAside !== before.whyAside) {
      setup.log.warn(
        now.whyAside ? `This worker takes no runs: ${now.whyAside}.` : 'This worker takes runs again.',
      );
      await this.#services.notice?.stop();
      this.#services.notice = now.whyAside ? await announceAside(redis, now.whyAside) : undefined;
    }
    if (now.whyAside === undefined && !this.#worker && !this.#leaving) await this.#join();
  }

  async #join(): Promise<void> {
    const worker = await this.#fleet.work(() => this.#likeness.isCopy);
    this.#worker = worker;
    const endIfCurrent = (): void => {
      if (this.#worker === worker) this.#end(worker.ended);
    };
    worker.ended.then(endIfCurrent, endIfCurrent);
    if (this.#stopping.signal.aborted) await this.#leave();
  }

  /** Its runs let go after the calls that they are in, however long those take. */
  #leave(): Promise<void> | undefined {
    const [worker, { signal }] = [this.#worker, this.#stopping];
    if (!worker) return this.#leaving;
    this.#worker = undefined;
    this.#deadline ??= (signal.aborted ? Promise.resolve() : once(signal, 'abort')).then(() =>
      pause(GRACE_MS, this.#hurry),
    );
    this.#leaving = worker
      .stop(this.#deadline)
      .catch(logFailure(this.#fleet.setup.log, 'stopping the worker'))
      .finally(() => {
        this.#leaving = undefined;
      });
    return this.#leaving;
  }

  #tellWhatStays(): void {
    const { setup } = this.#fleet;
    for (const { agent } of setup.roster.all()) {
      const why = agent && whyOnHub(agent, setup);
      if (why) setup.log.info({ agent: agent.name }, `is left to the hub's machine: ${why}`);
    }
  }
}
