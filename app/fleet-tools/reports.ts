/** What the agents are doing, and what they have done. */
import { z } from 'zod';
import type { Run } from '../../src/journal/run.ts';
import type { Trace } from '../../src/journal/trace.ts';
import { localMinute } from '../../src/system/clock.ts';
import { count, oneLine, shorten, shortId, usd } from '../../src/system/text.ts';
import { type BuiltIn, defineBuiltIn } from '../../src/tools/built-in.ts';
import { toolError } from '../../src/tools/tool.ts';
import { lines } from '../../supervisors/alerts/desk.ts';
import { knownAgent } from '../operations/agents.ts';
import type { Fleet } from '../operations/fleet.ts';
import { fleetStatus } from '../operations/status.ts';
import { traceRun } from '../operations/trace.ts';
import { agentArgument, found } from './found.ts';

export const reportTools = (fleet: () => Fleet): BuiltIn[] => [
  defineBuiltIn({
    name: 'fleet_list',
    description:
      "List the owner's agents, the fleet: the health of each (normal, degraded, dead or paused), its schedule and next run, and today's spend. Does NOT say why one failed.",
    risk: 'green',
    timeout: '30s',
    trusted: true,
    input: z.strictObject({}),
    run: (_args, _context, { agent }) => fleetText(fleet(), agent.timezone),
  }),
  defineBuiltIn({
    name: 'fleet_runs',
    description:
      'List the latest runs of one agent or of the whole fleet, newest first: whether and when each ran, its outcome, its cost and the start of its report.',
    risk: 'green',
    timeout: '30s',
    input: z.strictObject({ agent: agentArgument.optional(), limit: z.int().min(1).max(100).default(15) }),
    async run({ agent: typed, limit }, { runId }, { agent: { timezone } }) {
      const runs = await othersRuns(fleet(), { typed, limit, runId });
      const entries = runs.map((run) =>
        lines(headOf(run, timezone), !!run.output && `  ${oneLine(run.output, 200)}`),
      );
      return entries.join('\n') || 'There are no runs.';
    },
  }),
  defineBuiltIn({
    name: 'fleet_explain',
    description:
      "Explain why an agent's run failed, or did what it did: each step with its reason, tool calls, errors and cost, and its answer. Does NOT run it again.",
    risk: 'green',
    timeout: '30s',
    input: z.strictObject({
      run: z.string().min(1).max(64).optional().describe("The run's id, or its start"),
      agent: agentArgument.optional().describe("Instead of `run`: this agent's latest"),
    }),
    async run({ run, agent: typed }, { runId }, { agent: { timezone } }) {
      if (!run && !typed) throw toolError('invalid', 'Give `run` or `agent`.');
      const id = run ?? (await othersRuns(fleet(), { typed, limit: 1, runId }))[0]?.runId;
      if (!id) throw toolError('not_found', `${typed} has no runs.`);
      return traceText(await found(() => traceRun(fleet().history, id)), timezone);
    },
  }),
];

const inZone = (instant: string, timezone: string): string => localMinute(Date.parse(instant), timezone);

/** It leaves out every error's text, which someone else may have written. So to look at the fleet does not make a run untrusted. */
async function fleetText({ redis, setup }: Fleet, timezone: string): Promise<string> {
  const status = await fleetStatus({ redis, address: '' }, setup, setup.clock());
  const files = new Map(setup.roster.all().map((entry) => [entry.name, entry]));
  const agents = status.agents.map(({ name, mode, paused, nextRunAt, lastRunId, lastRunAt }) => {
    const { agent, problems = [] } = files.get(name) ?? {};
    const parts = [
      paused ? `paused (${mode})` : mode,
      problems.length > 0 && 'its file has a mistake, which fleet_read_agent shows',
      agent?.job.command && 'only a command, with no model',
      agent?.job.watch && 'wakes when what it watches changes',
      agent?.job.after && `starts after ${agent.job.after.agent}`,
      agent?.schedule && `schedule "${agent.schedule.text}"`,
      nextRunAt && !paused && `next ${inZone(nextRunAt, timezone)}`,
      lastRunId && lastRunAt && `last run ${shortId(lastRunId)} at ${inZone(lastRunAt, timezone)}`,
      agent?.description,
    ];
    return `${name}: ${parts.filter(Boolean).join('; ')}`;
  });
  return lines(
    `${count(agents.length, 'agent')}; ${usd(status.spentTodayUsd)} of ${usd(status.dailyBudgetUsd)} spent today; ${count(status.approvals, 'approval')} waiting.`,
    ...agents,
  );
}

/** The run that asks is the newest of all, and is not what anyone means. */
async function othersRuns(
  { history, setup }: Fleet,
  { typed, limit, runId }: { typed?: string; limit: number; runId: string },
): Promise<Run[]> {
  const agent = typed === undefined ? undefined : await found(() => knownAgent(setup.roster, typed));
  const runs = await history.newest(limit + 1, agent);
  return runs.filter((run) => run.runId !== runId).slice(0, limit);
}

function headOf(run: Run, timezone: string): string {
  const { runId, agent, route, state, outcome, reason, detail, steps, costUsd, admittedAt } = run;
  const why =
    outcome && (outcome !== 'done' || steps === 0) ? ` (${reason}: ${oneLine(detail ?? '', 500)})` : '';
  return `${shortId(runId)} ${inZone(admittedAt, timezone)} ${agent}, ${route}: ${outcome ?? state}${why}; ${count(steps, 'step')}, ${usd(costUsd)}`;
}

function traceText({ run, task, steps, events }: Trace, timezone: string): string {
  const after = (step: number): string[] =>
    events.flatMap((event) => (event.step === step ? `  [${event.type}] ${oneLine(event.detail, 300)}` : []));
  return lines(
    headOf(run, timezone),
    `Task: ${oneLine(task, 500)}`,
    ...after(0),
    ...steps.flatMap(({ reason, model, costUsd, calls }, index) => [
      `${index + 1}. ${reason} (${model}, ${usd(costUsd)})`,
      ...calls.map(
        ({ tool, args, ok, fault, result }) =>
          `  ${tool} ${oneLine(JSON.stringify(args), 200)} → ${ok ? 'ok' : (fault ?? 'open')}: ${oneLine(result ?? '', 300)}`,
      ),
      ...after(index + 1),
    ]),
    run.output !== null && `Answer:\n${shorten(run.output, 8000)}`,
  );
}
