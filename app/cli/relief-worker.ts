/** A command that works while nobody else does. It makes way for a hub, whose settings and tools may be newer. */
import type { Deliver } from '../../queues/outbox.ts';
import { MAX_TIMER_MS } from '../../src/config/duration.ts';
import { members } from '../../src/store/presence.ts';
import type { Service } from '../../src/system/service.ts';
import { Supervisor } from '../../supervisors/supervisor.ts';
import type { Fleet } from '../operations/fleet.ts';
import { destinationsOf, toLog } from '../runtime/destinations.ts';
import { stopWithin } from '../runtime/lifecycle.ts';
import { messageServices } from '../runtime/messages.ts';
import { SERVICES } from '../runtime/policies.ts';

export class ReliefWorker implements Service {
  /** How many runs it holds, while it works. */
  busy?: () => number;
  readonly #fleet: Fleet;
  readonly #hurry: AbortSignal;
  #working?: Service;
  #leaving?: Promise<void>;

  constructor(fleet: Fleet, hurry: AbortSignal) {
    this.#fleet = fleet;
    this.#hurry = hurry;
  }

  /** Starts or stops, by who else is about. */
  async review(ownRunId?: string): Promise<void> {
    const { redis, setup } = this.#fleet;
    const others = await members(redis);
    if (others.some(({ role }) => role === 'hub')) return this.stop();
    if (this.#working || others.some(({ copy }) => !copy) || setup.unset.length > 0) return;
    this.#working = await Supervisor.start({ name: 'This command', ...SERVICES, log: setup.log }, [
      ...messageServices(this.#fleet, destinationsBeside(ownRunId, this.#fleet)),
      { name: 'worker', start: () => this.#start() },
    ]);
  }

  async stop(): Promise<void> {
    this.#leaving = this.#working?.stop() ?? this.#leaving;
    [this.#working, this.busy] = [undefined, undefined];
    await this.#leaving;
  }

  /** It may be in the middle of another run's write when it stops, so it gives that all the time it takes. */
  async #start(): Promise<Service> {
    const worker = await this.#fleet.work();
    this.busy = () => worker.busy();
    return stopWithin(worker, this.#hurry, MAX_TIMER_MS);
  }
}

/** A command's log is quiet, but must show the reports of the other runs that it takes up. */
function destinationsBeside(ownRunId: string | undefined, { setup, redis }: Fleet): Record<string, Deliver> {
  const show = toLog({ log: setup.log.child({}, { level: setup.env.ARNES_LOG_LEVEL || 'info' }) });
  const log: Deliver = async (message, signal) =>
    message.kind === 'report' && message.runId === ownRunId ? undefined : show(message, signal);
  return { ...destinationsOf(setup, redis), log };
}
