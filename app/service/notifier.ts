/**
 * Tells systemd how this process stands. Its socket takes datagrams, which Node cannot send to a path, so each message goes
 * through `systemd-notify`. That waits until systemd has read it, so it is always known to come from this unit.
 */
import { delimiter } from 'node:path';
import { SECOND } from '../../src/config/duration.ts';
import type { Environment } from '../../src/config/home.ts';
import type { Logger } from '../../src/telemetry/log.ts';
import { askProgram } from './ask-program.ts';

const PATIENCE_MS = 10 * SECOND;

export interface Notifier {
  /** How long systemd waits for a sign of life. Undefined if it waits for none. */
  watchdogMs?: number;
  /** Whether these `NAME=value` lines arrived. It never rejects. */
  send(...assignments: string[]): Promise<boolean>;
}

/**
 * Undefined unless systemd listens. The variables are taken out of `env`: a program that a tool starts would otherwise
 * speak in this one's name.
 */
export function takeNotifier(env: NodeJS.ProcessEnv, log: Logger): Notifier | undefined {
  const { NOTIFY_SOCKET: socket, WATCHDOG_USEC: micros, WATCHDOG_PID: watched } = env;
  for (const name of ['NOTIFY_SOCKET', 'WATCHDOG_USEC', 'WATCHDOG_PID']) delete env[name];
  if (!socket) return undefined;

  const isWatched = Number(micros) > 0 && (!watched || Number(watched) === process.pid);
  const own: Environment = { NOTIFY_SOCKET: socket, PATH: [env.PATH, '/usr/bin', '/bin'].join(delimiter) };
  let hasFailed = false;
  return {
    watchdogMs: isWatched ? Number(micros) / 1000 : undefined,
    async send(...assignments) {
      const { ok, said } = await askProgram(['systemd-notify', ...assignments], own, PATIENCE_MS);
      if (!ok && !hasFailed) log.error(`Cannot tell systemd that this process is alive: ${said}`);
      hasFailed = !ok;
      return ok;
    },
  };
}
