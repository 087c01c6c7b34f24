import type { Job } from '../../src/config/job.ts';
import { describeProblem } from '../../src/config/problems.ts';
import type { Roster } from '../../src/config/roster.ts';
import { jobInWords } from './job-problems.ts';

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
    job: agent ? jobInWords(agent) : {},
    dailyBudgetUsd: agent?.limits.dailyUsd ?? null,
    problems: problems.map(describeProblem),
  };
}
