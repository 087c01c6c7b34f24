import { pause, within } from './timing.ts';

/** Anything that runs until it is told to stop. */
export interface Service {
  stop(): Promise<void>;
  /** Resolves if it finishes by itself, and rejects if it crashes. Its supervisor decides what follows. */
  ended?: Promise<unknown>;
}

/** A supervisor or one of its children, as it stands now. */
export interface Branch {
  name: string;
  /** `down` means that it has crashed, and waits for its restart. */
  state: 'up' | 'down';
  /** Of a supervisor. */
  strategy?: string;
  restarts: number;
  /** Its last crash. */
  detail?: string;
  children: Branch[];
}

export type Below = Pick<Branch, 'strategy' | 'children'>;

/** What a service supervises, if anything. */
export const belowOf = (service?: Service & { below?(): Below | undefined }): Below | undefined =>
  service?.below?.();

/** Runs a loop that goes on until its signal aborts. If the loop throws, the service has crashed. */
export function loopService(
  loop: (signal: AbortSignal) => Promise<void>,
  patienceMs = 2000,
): Required<Service> {
  const stopping = new AbortController();
  const ended = loop(stopping.signal);
  return {
    ended,
    async stop() {
      stopping.abort();
      // A round may be waiting for a Redis that is gone, and that must not hold up a shutdown.
      await within(patienceMs, ended);
    },
  };
}

/** Runs a task now, and again `everyMs` after each time it ends. Rounds never overlap. */
export const repeat = (
  everyMs: number,
  task: (signal: AbortSignal) => Promise<unknown>,
  onError: (error: unknown) => void,
  patienceMs?: number,
): Service =>
  loopService(async (signal) => {
    while (!signal.aborted) {
      await task(signal).catch((error: unknown) => {
        // A round that a stop does not wait for has its connection closed under it, which is no news.
        if (!(signal.aborted && patienceMs === 0)) onError(error);
      });
      await pause(everyMs, signal);
    }
  }, patienceMs);

/** Services that stop in the reverse of the order in which they started, each one whatever became of the others. */
export class Services implements Service {
  readonly #started: Service[] = [];
  #stopped?: Promise<void>;

  add<Started extends Service>(service: Started): Started {
    this.#started.push(service);
    return service;
  }

  /** If `start` fails, what it had started is stopped. Afterwards, they end when any one of them does. */
  static async start<T>(start: (services: Services) => Promise<T>): Promise<T & Required<Service>> {
    const services = new Services();
    try {
      const started = await start(services);
      const ended = Promise.race(services.#started.flatMap((service) => service.ended ?? []));
      // Not every caller supervises what it starts.
      ended.catch(() => {});
      const below = () => services.#started.map((service) => belowOf(service)).find(Boolean);
      return { ...started, ended, below, stop: () => services.stop() };
    } catch (error) {
      await services.stop();
      throw error;
    }
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#started.reduceRight(
      (earlier, service) => earlier.finally(() => service.stop()),
      Promise.resolve(),
    );
    return this.#stopped;
  }
}
