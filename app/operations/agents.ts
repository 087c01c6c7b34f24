import { type Agent, agentFile } from '../../src/config/agent.ts';
import type { Roster } from '../../src/config/roster.ts';
import { unknown } from '../../src/config/suggest.ts';
import { UsageError } from '../../src/system/errors.ts';

export function requireAgent(roster: Roster, name: string): Agent {
  const agent = roster.find(name);
  if (typeof agent === 'string') throw new UsageError(agent);
  return agent;
}

/** For what only a model can do: to talk, or to be replayed or evaluated. */
export function requireModelAgent(roster: Roster, name: string): Agent {
  const agent = requireAgent(roster, name);
  if (!agent.job.command) return agent;
  throw new UsageError(
    `${agent.name} is only a command, and has no model; \`arnes trigger ${agent.name}\` runs it.`,
  );
}

/** The agent's next due times after `from`. */
export function dueTimes({ name, schedule }: Agent, from: number, count: number): number[] {
  if (!schedule) throw new UsageError(`${name} has no schedule; add \`schedule\` to ${agentFile(name)}`);
  const times: number[] = [];
  for (let at = schedule.after(from); at !== undefined && times.length < count; at = schedule.after(at))
    times.push(at);
  return times;
}

/** The name of an agent that has a file, even a broken one, or that is among `others`. */
export function knownAgent(roster: Roster, typed: string, others: string[] = []): string {
  const names = new Set([...roster.all().map(({ name }) => name), ...others]);
  if (!names.has(typed.normalize())) throw new UsageError(unknown('agent', typed, names));
  return typed.normalize();
}
