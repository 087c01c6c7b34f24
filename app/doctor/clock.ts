/** Due times, budgets and certificates all go by this machine's clock, and a small machine may have no battery for it. */
import { formatDuration, MINUTE, SECOND } from '../../src/config/duration.ts';
import { lastRun } from '../../src/journal/standing.ts';
import type { Redis } from '../../src/store/connection.ts';
import { aheadOfRedis } from '../../src/store/hub-home.ts';
import { keys } from '../../src/store/keys.ts';
import { type Clock, localMinute } from '../../src/system/clock.ts';
import { machineZone } from '../../src/system/zones.ts';
import type { Place } from '../operations/fleet.ts';
import { askProgram } from '../service/ask-program.ts';
import { ok, type Probe, skipped, type Verdict, warning } from './finding.ts';

const SET_BY_NTP = 'Have NTP set the clock, as with `sudo timedatectl set-ntp true`.';

/** Whether `aheadMs`, by which this clock leads another, is too much. */
export const skewAgainst = (other: string, aheadMs: number, mostMs: number): Verdict[] =>
  Math.abs(aheadMs) > mostMs
    ? [
        warning(
          `This machine's clock is ${formatDuration(Math.abs(aheadMs))} ${aheadMs > 0 ? 'ahead of' : 'behind'} ${other}.`,
          SET_BY_NTP,
        ),
      ]
    : [];

export function clockProbes({ env, clock }: Place, timezone: string | undefined, ms: number): Probe[] {
  const ask = async (): Promise<Verdict[]> => {
    const zone = timezone ?? machineZone();
    const time = `It is ${localMinute(clock(), zone)} in ${zone}`;
    const { said } = await askProgram(
      ['timedatectl', 'show', '--property=NTPSynchronized', '--value'],
      env,
      ms / 2,
    );
    if (said === 'yes') return [ok(`${time}, by NTP.`)];
    if (said === 'no') return [warning(`${time}, and nothing keeps that right.`, SET_BY_NTP)];
    return [skipped(`${time}. Without timedatectl, whether NTP keeps that right is not known.`)];
  };
  return [{ area: 'clock', subject: 'time', remedy: SET_BY_NTP, ask }];
}

export function storedClockProbes(redis: Redis, clock: Clock, isPrivate: boolean): Probe[] {
  const ask = async (): Promise<Verdict[]> => {
    const runs = await Promise.all((await redis.hkeys(keys.lastRuns)).map((agent) => lastRun(redis, agent)));
    const latest = Math.max(0, ...runs.map((run) => run?.at ?? 0));
    const aheadMs = isPrivate ? 0 : ((await aheadOfRedis(redis, clock)) ?? 0);
    return [
      ...skewAgainst('the end of the last run', Math.min(0, clock() - latest), MINUTE),
      ...skewAgainst("Redis's", aheadMs, 5 * SECOND),
    ];
  };
  return [{ area: 'clock', subject: 'skew', remedy: SET_BY_NTP, ask }];
}
