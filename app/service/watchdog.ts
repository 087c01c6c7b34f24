/** Vouches for this process to systemd, for as long as it can work. When the word stops, systemd starts it anew. */
import { MINUTE, SECOND } from '../../src/config/duration.ts';
import { answers, type Redis } from '../../src/store/connection.ts';
import { type Branch, loopService, type Service } from '../../src/system/service.ts';
import { pause } from '../../src/system/timing.ts';
import type { Logger } from '../../src/telemetry/log.ts';
import type { Notifier } from './notifier.ts';

/** Without these no run begins. Telegram or an MCP server that is down is not mended by a restart, and is no reason for one. */
const VITAL = ['the store', 'the fleet', 'worker', 'schedules'];

const RETRY_MS = 2 * SECOND;

export interface Vitals {
  redis: Redis;
  /** The top of the supervision tree. */
  children: Branch[];
  /** Whether the private Redis has no room to run. */
  isOutOfRoom?(this: void): boolean;
}

/** A halted fleet is alive. So is one that waits for room: a restart would make none, and would lose the results that it holds. */
export async function whyNotAlive({ redis, children, isOutOfRoom }: Vitals): Promise<string | undefined> {
  const down = vitalDown(children);
  const why = down ? `${down} is down` : (await answers(redis)) ? undefined : 'Redis does not answer';
  return why !== undefined && isOutOfRoom?.() ? undefined : why;
}

const vitalDown = (children: Branch[]): string | undefined =>
  children
    .filter(({ name }) => name !== 'MCP servers')
    .map(({ name, state, children: below }) =>
      state === 'down' && VITAL.includes(name) ? name : vitalDown(below),
    )
    .find(Boolean);

/** It runs on the event loop, so code that blocks that silences it too. Its stop says that the process is stopping. */
export function startWatchdog(notifier: Notifier, vitals: () => Vitals, log: Logger): Service {
  const everyMs = Math.min(MINUTE, (notifier.watchdogMs ?? Infinity) / 4);
  const rounds = loopService(async (signal) => {
    let [isReady, before]: [boolean, string?] = [false];
    while (!signal.aborted) {
      const why = await whyNotAlive(vitals());
      if (signal.aborted) return;
      if (why !== undefined && why !== before) {
        log.warn(`systemd gets no sign of life while ${why}.`);
        await notifier.send(`STATUS=Not working: ${why}`);
      }
      before = why;
      const isTold: boolean =
        why === undefined &&
        (await notifier.send(...(isReady ? [] : ['READY=1']), 'WATCHDOG=1', 'STATUS=Running'));
      isReady ||= isTold;
      if (isReady && notifier.watchdogMs === undefined) return;
      await pause(isTold ? everyMs : Math.min(everyMs, RETRY_MS), signal);
    }
  });
  return {
    async stop() {
      await rounds.stop();
      await notifier.send('STOPPING=1', 'STATUS=Stopping');
    },
  };
}
