/** `arnes eval`: runs agents' saved cases, and holds each against its last accepted result. */
import { versionOf } from '../../actors/version.ts';
import type { Agent } from '../../src/config/agent.ts';
import { type Case, casesFile } from '../../src/config/cases.ts';
import { ConfigError, describeProblem, orThrow } from '../../src/config/problems.ts';
import { unknown } from '../../src/config/suggest.ts';
import { VERSION_PARTS } from '../../src/journal/events.ts';
import { roundUsd } from '../../src/journal/run.ts';
import { sha256 } from '../../src/system/digest.ts';
import { UsageError } from '../../src/system/errors.ts';
import { sum } from '../../src/system/numbers.ts';
import { readCases } from '../evals/cases.ts';
import { type Accepted, keep, type Makeup, readKept, type Selection } from '../evals/results.ts';
import { knownAgent } from '../operations/agents.ts';
import { caseProblems } from '../operations/case-problems.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { agentToRehearse } from './readiness.ts';
import { changesBetween, isClearlyMore, isMost, type Standing, standingOf } from './standing.ts';
import { type Trial, tryCase } from './trial.ts';

export interface CaseReport extends Standing {
  name: string;
  /** The accepted result that it was held against, and what has become of the agent since. */
  baseline: { version: string; steps: number; changed: string[] } | null;
  tries: Trial[];
}

export interface AgentReport {
  agent: string;
  version: string;
  cases: CaseReport[];
  selection: Selection;
  costUsd: number;
}

export interface EvalOptions {
  agent?: string;
  /** The one case to run. */
  case?: string;
  repeat?: number;
  /** A case that passes becomes its own baseline, however many steps it takes. */
  accept?: boolean;
  signal: AbortSignal;
  onCase?(this: void, agent: string, report: CaseReport): void;
}

export async function evaluate(
  fleet: Fleet,
  options: EvalOptions,
): Promise<{ ok: boolean; agents: AgentReport[] }> {
  const agents: AgentReport[] = [];
  for (const { agent, cases } of await suitesOf(fleet.setup, options))
    agents.push(await evaluateAgent(fleet, agent, cases, options));
  return { ok: agents.every(({ cases }) => cases.every(({ status }) => status === 'passed')), agents };
}

/** Everything is read before any money is spent. */
async function suitesOf(setup: Setup, options: EvalOptions): Promise<{ agent: Agent; cases: Case[] }[]> {
  const { home, roster, log } = setup;
  const only = options.agent === undefined ? undefined : knownAgent(roster, options.agent);
  const { errors } = caseProblems(setup, only);
  if (errors.length > 0) throw new ConfigError(errors);

  const all = (only === undefined ? roster.all().map(({ name }) => name) : [only])
    .map((name) => ({ name, cases: orThrow(readCases(home, name)) }))
    .filter(({ cases }) => cases.length > 0);
  if (all.length === 0)
    throw new UsageError(
      `There are no cases. Write them in ${casesFile(only ?? 'AGENT')}, or save a run as one with \`arnes eval --save RUN\`.`,
    );
  const wanted = all.filter(({ cases }) => cases.some(({ name }) => name === (options.case ?? name)));
  if (wanted.length === 0)
    throw new UsageError(
      unknown(
        'case',
        options.case ?? '',
        all.flatMap(({ cases }) => cases.map(({ name }) => name)),
      ),
    );

  const suites = [];
  for (const { name, cases } of wanted)
    suites.push({ agent: await agentToRehearse(setup, name, options.signal), cases });
  // Only now are the tools of MCP servers known.
  for (const warning of caseProblems(setup, only).warnings) log.warn(describeProblem(warning));
  return suites;
}

const digest = (value: unknown): string => sha256(JSON.stringify(value)).slice(0, 8);

function makeupOf(agent: Agent, setup: Setup): { version: string; makeup: Makeup } {
  const { id, parts } = versionOf(agent, setup, setup.models);
  const named = VERSION_PARTS.flatMap((part, index) =>
    part === 'tools' ? [] : [[part, parts[index] ?? ''] as const],
  );
  const tools = agent.tools
    .flatMap((name) => setup.tools.get(name) ?? [])
    .map(({ name, description, risk, input }) => [name, digest([description, risk, input.schema])] as const);
  return { version: id, makeup: { parts: Object.fromEntries(named), tools: Object.fromEntries(tools) } };
}

async function evaluateAgent(
  fleet: Fleet,
  agent: Agent,
  all: Case[],
  options: EvalOptions,
): Promise<AgentReport> {
  const { home, clock } = fleet.setup;
  const { repeat = 1, accept, signal } = options;
  const { version, makeup } = makeupOf(agent, fleet.setup);
  const kept = readKept(home, agent.name);
  const accepted = new Map(kept.accepted.map((one) => [one.name, one]));
  const chosen = all.filter(({ name }) => name === (options.case ?? name));
  const cases: CaseReport[] = [];
  let cutOff: string | undefined;

  for (const one of chosen) {
    const tries: Trial[] = [];
    while (tries.length < repeat && cutOff === undefined) {
      const trial = await tryCase(one, { fleet, agent, signal });
      tries.push(trial);
      // With no model or no money, the other tries would only wait to say the same.
      if (trial.trouble !== null && trial.steps === 0) cutOff = trial.trouble;
    }
    const earlier = accepted.get(one.name);
    const before = earlier?.digest === digest(one) ? earlier : undefined;
    const standing = standingOf(tries, repeat, accept && before ? { ...before, steps: Infinity } : before);
    if (standing.status === 'passed' && standing.steps !== null && !tries.some(({ fellBack }) => fellBack)) {
      const steps = stepsToKeep(standing.steps, accept ? undefined : before);
      accepted.set(one.name, { name: one.name, digest: digest(one), at: clock(), version, makeup, steps });
    }
    const report = {
      name: one.name,
      ...standing,
      ...(tries.length === 0 && { why: ['it was not tried'] }),
      baseline: before
        ? { version: before.version, steps: before.steps, changed: changesBetween(before.makeup, makeup) }
        : null,
      tries,
    };
    cases.push(report);
    options.onCase?.(agent.name, report);
  }

  const selection = selectionOf(cases.filter((_, index) => chosen[index]?.expect.tools.length));
  const isFair = ({ status, tries }: CaseReport): boolean =>
    status !== 'unknown' && !tries.some(({ fellBack }) => fellBack);
  const isWhole = chosen.length === all.length && cases.every(isFair);
  const last = {
    at: clock(),
    version,
    cases: cases.map(({ name, status }) => ({ name, status })),
    selection,
  };
  keep(home, agent.name, {
    last: isWhole ? last : kept.last,
    accepted: all.flatMap(({ name }) => accepted.get(name) ?? []),
  });
  const costUsd = roundUsd(sum(cases.flatMap(({ tries }) => tries.map((trial) => trial.costUsd))));
  return { agent: agent.name, version, cases, selection, costUsd };
}

/** The figure moves only for a clear gain, so that a step more at each eval adds up to a warning. */
const stepsToKeep = (steps: number, before?: Accepted): number =>
  before && !isClearlyMore(before.steps, steps) ? before.steps : steps;

function selectionOf(cases: CaseReport[]): Selection {
  const told = cases
    .map(({ tries }) => tries.filter(({ trouble }) => trouble === null))
    .filter((tries) => tries.length > 0);
  const where = (holds: 'shownExpected' | 'calledExpected'): number =>
    told.filter((tries) => isMost(tries.filter((trial) => trial[holds]).length, tries.length)).length;
  return { cases: told.length, shown: where('shownExpected'), called: where('calledExpected') };
}
