/** Whether the model is shown the tools that the owner's eval cases expect. What a real model then picks is for `eval` to say. */
import type { Agent } from '../../src/config/agent.ts';
import { casesFile } from '../../src/config/cases.ts';
import { describeProblem } from '../../src/config/problems.ts';
import { localDay } from '../../src/system/clock.ts';
import { messageOf } from '../../src/system/errors.ts';
import { count } from '../../src/system/text.ts';
import { type Case, readCases, threadOf } from '../evals/cases.ts';
import { lastEval } from '../evals/results.ts';
import { seedThread } from '../scratch/seeds.ts';
import { type Finding, finding, flaw, listed } from './finding.ts';
import type { Rig } from './rig.ts';
import type { Received } from './stand-in.ts';
import { heldBy, type Subjects } from './subjects.ts';

export const FEW_TOOLS = 12;

/** A tool that is not shown can still be searched for, and models vary, so a rare miss is borne. */
const LEAST_SHARE = 0.9;

export function shownIn(received: Received | undefined): string[] {
  const { tools = [], aids = [] } = received?.request ?? {};
  return tools.map(({ name }) => name).filter((name) => !aids.includes(name));
}

export async function measureSelection(subjects: Subjects, rig: Rig): Promise<Finding[]> {
  const { setup, agents, holdings } = subjects;
  const files = agents.map((agent) => ({ agent, read: readCases(setup.home, agent.name) }));
  const problems = files.flatMap(({ read }) => (read.ok ? [] : read.problems.map(describeProblem)));
  if (problems.length > 0) {
    const next = 'Mend the eval cases; `arnes check` names each mistake.';
    return [flaw(3, { culprits: problems, failed: 'Eval cases cannot be read', next })];
  }

  const cases = files.flatMap(({ agent, read }) =>
    (read.ok ? read.value : [])
      .filter(({ expect }) => expect.tools.length > 0)
      .map((one) => ({ agent, one })),
  );
  const measured = agents.filter((agent) => cases.some((one) => one.agent === agent));
  const crowded = agents.filter((agent) => heldBy(subjects, agent).length > FEW_TOOLS);
  const wanted = cases.length > 0 || crowded.length > 0 ? crowded : holdings.map(({ agent }) => agent);
  const unmeasured = [...new Set(wanted)].filter((agent) => !measured.includes(agent));
  const coverage = finding(3, {
    culprits: unmeasured.map((agent) => `${agent.name} (${count(heldBy(subjects, agent).length, 'tool')})`),
    held: `Eval cases state the tools expected of ${listed(measured.map(({ name }) => name))}.`,
    failed: 'No eval case states the tools expected of',
    next: `Write ${listed(unmeasured.slice(0, crowded.length || 1).map(({ name }) => casesFile(name)))}, with cases such as \`- { name: NAME, task: TASK, expect: { tools: [TOOL] } }\`, and run \`arnes eval\`.`,
  });
  if (cases.length === 0) return [coverage];

  // One at a time, since two cases may have the same task.
  const missed: string[] = [];
  for (const [index, { agent, one }] of cases.entries()) {
    const hidden = await hiddenFrom(agent, { one, thread: `case ${index}` }, rig);
    if (hidden.length > 0) missed.push(`${hidden.join(' and ')} in "${one.name}" of ${agent.name}`);
  }
  const shown = `in ${cases.length - missed.length} of ${count(cases.length, 'case')}`;
  const real = realEvals(subjects, measured);
  const note =
    real.untried.length > 0
      ? ` Whether a real model calls them is not known for ${listed(real.untried)}: \`arnes eval\` tells.`
      : '';
  return [
    coverage,
    finding(3, {
      culprits: (cases.length - missed.length) / cases.length < LEAST_SHARE ? missed : [],
      held: `The model was shown the expected tools ${shown}${missed.length > 0 ? `; not ${listed(missed)}` : ''}.${note}`,
      failed: `The model was shown the expected tools ${shown}, and not`,
      next: "Put the words of those tasks into each tool's `description`, or name the tool in the agent's instructions.",
    }),
    ...real.findings,
  ];
}

async function hiddenFrom(
  agent: Agent,
  { one, thread }: { one: Case; thread: string },
  { play, fleet }: Rig,
): Promise<string[]> {
  const { task, data, route, expect } = one;
  const earlier = threadOf(one);
  if (earlier) await seedThread(fleet, { agent: agent.name, thread }, earlier);
  const { received } = await play({ agent, route, task, data, thread, script: ['Done.'] });
  const shown = received[0]?.request.tools.map(({ name }) => name) ?? [];
  return expect.tools.filter((name) => !shown.includes(name));
}

/** What `eval` last found of these agents, and those that it has not tried. */
function realEvals({ setup }: Subjects, agents: Agent[]): { findings: Finding[]; untried: string[] } {
  const results: { told: string; isEnough: boolean }[] = [];
  const findings: Finding[] = [];
  const untried: string[] = [];
  for (const { name } of agents) {
    try {
      const last = lastEval(setup.home, name);
      if (!last?.selection.cases) untried.push(name);
      else {
        const { called, cases } = last.selection;
        const told = `${name} in ${called} of ${count(cases, 'case')} on ${localDay(last.at, setup.settings.timezone)}`;
        results.push({ told, isEnough: called / cases >= LEAST_SHARE });
      }
    } catch (error) {
      findings.push(
        flaw(3, { culprits: [name], failed: 'The last eval cannot be read, of', next: messageOf(error) }),
      );
    }
  }
  if (results.length > 0)
    findings.push(
      finding(3, {
        culprits: results.filter(({ isEnough }) => !isEnough).map(({ told }) => told),
        held: `At its last eval a real model called the expected tools: ${listed(results.map(({ told }) => told))}.`,
        failed: 'At its last eval a real model called the expected tools too seldom',
        next: "Run `arnes eval`, which says what was called in their place; mend the tools' descriptions or the instructions, and run it again.",
      }),
    );
  return { findings, untried };
}
