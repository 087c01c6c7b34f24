import { pause, within } from './timing.ts';

/** Anything that runs until it is told to stop. */
export interface Service {
  stop(): Promise<void>;
}

/** Runs a task now, and again `everyMs` after each time it ends. Rounds never overlap. */
export function repeat(
  everyMs: number,
  task: () => Promise<unknown>,
  onError: (error: unknown) => void,
  patienceMs = 2000,
): Service {
  const stopping = new AbortController();
  const loop = (async () => {
    while (!stopping.signal.aborted) {
      await task().catch(onError);
      await pause(everyMs, stopping.signal);
    }
  })();
  return {
    async stop() {
      stopping.abort();
      // A round may be waiting for a Redis that is gone, and that must not hold up a shutdown.
      await within(patienceMs, loop);
    },
  };
}

/** Services that stop in the reverse of the order in which they started, each one whatever became of the others. */
export class Services implements Service {
  readonly #started: Service[] = [];
  #stopped?: Promise<void>;

  add<Started extends Service>(service: Started): Started {
    this.#started.push(service);
    return service;
  }

  /** If `start` fails, what it had started is stopped. */
  static async start<T>(start: (services: Services) => Promise<T>): Promise<T & Service> {
    const services = new Services();
    try {
      return { ...(await start(services)), stop: () => services.stop() };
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
