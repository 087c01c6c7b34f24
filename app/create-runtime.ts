import { findHome } from '../src/config/home.ts';
import type { Run } from '../src/journal/run.ts';
import type { Model } from '../src/models/model.ts';
import { UsageError } from '../src/system/errors.ts';
import { type Service, Services } from '../src/system/service.ts';
import { createLog } from '../src/telemetry/log.ts';
import { startTracing } from '../src/telemetry/tracing.ts';
import { submit } from './operations/submit.ts';
import { type Hub, startHub } from './runtime/hub.ts';
import { loadSetup } from './runtime/setup.ts';

export interface RuntimeOptions {
  /** Default: `ARNES_HOME`, else `~/.arnes`. */
  home?: string;
  /** Models from `scriptedModel`, which replace those of the same name in the settings, or are added to them. */
  models?: Record<string, Model>;
  /** Default: `process.env`. */
  env?: Record<string, string | undefined>;
}

export interface Runtime {
  /** Starts a hub in this process, as `arnes start` does. `url` is its HTTP server's; `redis` is a URL or the path of a socket. */
  start(): Promise<{ url: string; redis: string }>;
  /** Admits one run on the queued route. */
  enqueue(task: { agent: string; task: string; data?: string; id?: string }): Promise<{ runId: string }>;
  /** The run, once it has ended; or as it stands, if the runtime stops first. */
  wait(runId: string): Promise<Run>;
  /** Drains the hub. What is unfinished resumes at the next start. */
  stop(): Promise<void>;
}

export function createRuntime({ home, models, env = process.env }: RuntimeOptions = {}): Runtime {
  let running: { booted: Promise<Service & { hub: Hub }>; stopping: AbortController } | undefined;
  const started = () => {
    if (!running) throw new UsageError('The runtime is not started; call start() first.');
    return running;
  };
  const boot = async () => {
    const log = createLog({ level: 'warn' }, env);
    const place = { home: findHome(home, env), env, clock: Date.now, log };
    const setup = await loadSetup(place, { standIns: models });
    return Services.start(async (services) => {
      services.add(await startTracing(setup));
      return { hub: services.add(await startHub(setup)) };
    });
  };

  return {
    async start() {
      running ??= { booted: boot(), stopping: new AbortController() };
      try {
        const { url, address } = (await running.booted).hub;
        return { url, redis: address };
      } catch (error) {
        running = undefined;
        throw error;
      }
    },
    enqueue: async (task) => ({
      runId: await submit((await started().booted).hub.fleet.admissions, task, 'queued'),
    }),
    async wait(runId) {
      const { booted, stopping } = started();
      // Any number of callers may wait, and a signal of their own keeps Node from taking that for a leak.
      return (await booted).hub.fleet.history.follow(runId, AbortSignal.any([stopping.signal]));
    },
    async stop() {
      const was = running;
      running = undefined;
      was?.stopping.abort();
      await (await was?.booted.catch(() => undefined))?.stop();
    },
  };
}
