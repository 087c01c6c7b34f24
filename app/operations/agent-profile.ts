import type { Job } from '../../src/config/job.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { Roster } from '../../src/config/roster.ts';
import { errandText } from '../../src/journal/trace-notes.ts';

/** What an agent's file says. With no good version of the file, there are only `problems`. */
export interface AgentProfile {
  name: string;
  description: string | null;
  instructions: string | null;
  task: string | null;
  schedule: string | null;
  models: string[];
  tools: string[];
  /** In a line each, the parts of its job that it has. */
  job: Partial<Record<keyof Job, string>>;
  dailyBudgetUsd: number | null;
  problems: string[];
}

export function agentProfile(roster: Roster, name: string): AgentProfile {
  const { agent, problems = [] } = roster.all().find((entry) => entry.name === name) ?? {};
  return {
    name,
    description: agent?.description ?? null,
    instructions: agent?.instructions ?? null,
    task: agent?.task ?? null,
    schedule: agent?.schedule?.text ?? null,
    models: agent?.models ?? [],
    tools: agent?.tools ?? [],
    job: agent ? linesOf(agent.job) : {},
    dailyBudgetUsd: agent?.limits.dailyUsd ?? null,
    problems: problems.map(describeProblem),
  };
}

const linesOf = ({ command, watch, before, outputs, after }: Job): AgentProfile['job'] => ({
  after: after && `${after.agent} (${after.on.join(', ')})`,
  watch: watch && (watch.url ?? errandText({ run: watch.run })),
  before: before && errandText({ run: before.run }),
  command: command && errandText({ run: command.run }),
  outputs: outputs.join(', ') || undefined,
});
