import { type Agent, agentFile } from '../../src/config/agent.ts';
import { ConfigError, type Problem } from '../../src/config/problems.ts';
import { readRedisTls } from '../../src/config/redis-tls.ts';
import { offered, type Skill } from '../../src/config/skill.ts';
import type { Registry } from '../../src/tools/tool.ts';
import { caseProblems } from './case-problems.ts';
import { contextWarnings } from './context-warnings.ts';
import type { Place, Setup } from './fleet.ts';
import { jobInWords, jobWarningsOf } from './job-problems.ts';
import { NO_POWERS, type Powers, powersOf, powerWarnings } from './powers.ts';
import { settingsWarnings } from './settings-warnings.ts';

export interface CheckedAgent extends Powers {
  name: string;
  ok: boolean;
  models: string[];
  schedule: string | null;
  router: string | null;
  skills: string[];
  /** Those that it has of `after`, `watch`, `before`, `command` and `outputs`, in words. */
  job: Record<string, string>;
}

export interface CheckReport {
  ok: boolean;
  errors: Problem[];
  warnings: Problem[];
  agents: CheckedAgent[];
}

function tlsProblems({ home, settings }: Setup): Problem[] {
  try {
    readRedisTls(home, settings);
    return [];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    throw error;
  }
}

/** Validates the home, without Redis and without calling any model or tool. It does start each MCP server, to list its tools. */
export async function checkHome(place: Place, load: (place: Place) => Promise<Setup>): Promise<CheckReport> {
  const setup = await load(place).catch((error: unknown) => {
    if (error instanceof ConfigError) return error;
    throw error;
  });
  if (setup instanceof ConfigError) return { ok: false, errors: setup.problems, warnings: [], agents: [] };

  const ofServers = await setup.mcp.check();
  const entries = setup.roster.all();
  const ofCases = caseProblems(setup);
  const ofJobs = jobWarningsOf(
    entries.flatMap(({ agent }) => agent ?? []),
    entries.map(({ name }) => name),
    setup,
  );
  const errors = [
    ...setup.unset,
    ...tlsProblems(setup),
    ...entries.flatMap(({ problems }) => problems),
    ...ofCases.errors,
  ];
  const { skills, problems: badSkills } = setup.shelf.all();
  const warnings = [
    ...setup.warnings,
    ...ofServers,
    ...settingsWarnings(setup),
    ...badSkills,
    ...entries.flatMap(({ agent }) =>
      agent
        ? [
            ...warningsOf(agent, place.clock()),
            ...powerWarnings(agent, setup),
            ...contextWarnings(agent, skills, setup.models),
          ]
        : [],
    ),
    ...ofJobs,
    ...ofCases.warnings,
  ];
  if (entries.length === 0)
    warnings.push({ file: 'agents', message: 'there are no agents; add one as agents/NAME.md' });
  const agents = entries.map(({ name, agent }) => describe(name, agent, { tools: setup.tools, skills }));
  return { ok: errors.length === 0, errors, warnings, agents };
}

function warningsOf({ name, schedule, warnings }: Agent, now: number): Problem[] {
  if (!schedule || schedule.after(now) !== undefined) return warnings;
  return [
    ...warnings,
    { file: agentFile(name), field: 'schedule', message: `"${schedule.text}" is in the past` },
  ];
}

function describe(
  name: string,
  agent: Agent | undefined,
  { tools, skills }: { tools: Registry; skills: Skill[] },
): CheckedAgent {
  return {
    name,
    ok: agent !== undefined,
    models: agent?.models ?? [],
    schedule: agent?.schedule?.text ?? null,
    router: agent?.router ?? null,
    skills: offered(skills, agent?.skills ?? []).map((skill) => skill.name),
    job: agent ? jobInWords(agent) : {},
    ...(agent ? powersOf(agent, tools) : NO_POWERS),
  };
}
