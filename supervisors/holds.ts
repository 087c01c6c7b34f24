import { formatDuration } from '../src/config/duration.ts';
import { agentBreaker } from '../src/executor/guard.ts';
import { isHalted, pausedAgents } from '../src/governance/brakes.ts';
import { diskHalt } from '../src/governance/disk-halt.ts';
import type { Verdict } from '../src/journal/events.ts';
import type { Redis } from '../src/store/connection.ts';
import { waitMs } from './breaker-rules.ts';
import { readBreaker } from './breakers.ts';

/** Why the agent's unattended work may not start now, if it may not. */
export async function whyHeld(
  redis: Redis,
  agent: string,
  now: number,
): Promise<Pick<Verdict, 'reason' | 'detail'> | undefined> {
  const [halted, disk, paused, breaker] = await Promise.all([
    isHalted(redis),
    diskHalt(redis),
    pausedAgents(redis),
    readBreaker(redis, agentBreaker(agent)),
  ]);
  if (halted) return { reason: 'halted', detail: 'the fleet is halted; `arnes unhalt` lifts that' };
  if (disk) return { reason: 'halted', detail: `the fleet is halted: ${disk.detail}` };
  const resume = `\`arnes resume ${agent}\``;
  if (paused.includes(agent))
    return { reason: 'paused', detail: `the agent is paused; ${resume} lifts that` };
  // While a probe is under way, `overlap` decides.
  const leftMs = breaker?.probe ? 0 : waitMs(breaker, now);
  if (!breaker || leftMs === 0) return undefined;
  return {
    reason: 'breaker',
    detail: `the agent's breaker is open for ${formatDuration(leftMs)} more, or until ${resume}: ${breaker.detail}`,
  };
}
