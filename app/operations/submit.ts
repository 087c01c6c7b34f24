/** The ways in which the owner starts a run. Each returns the run's id. */
import { type Admissions, lineIsFull, type Origin, type Task } from '../../queues/admissions.ts';
import { lateness } from '../../queues/due-times.ts';
import type { Roster } from '../../src/config/roster.ts';
import { Obstacle, UsageError } from '../../src/system/errors.ts';
import { requireAgent } from './agents.ts';

export async function submit(
  admissions: Admissions,
  task: Task,
  route: 'interactive' | 'queued',
  origin?: Origin,
): Promise<string> {
  await admissions.requireRoom();
  const result = await admissions.submit(task, route, origin);
  if (result.status === 'refused') throw new UsageError(result.why);
  return result.runId;
}

/** The agent's scheduled run, now. It is no due time, so the schedule goes on as it would have. */
export async function trigger(
  admissions: Admissions,
  roster: Roster,
  name: string,
  now: number,
): Promise<string> {
  const { name: agent, task, schedule, lateMs } = requireAgent(roster, name);
  const allowedMs = schedule
    ? lateness({ schedule, lateMs }, schedule.after(now) ?? schedule.once ?? now)
    : lateMs;
  const lateAt = allowedMs === undefined ? undefined : now + allowedMs;
  await admissions.requireRoom();
  const result = await admissions.admit({ admitted: { agent, route: 'scheduled', task, lateAt } });
  if (result.status !== 'admitted') throw new Obstacle(lineIsFull(agent));
  return result.runId;
}
