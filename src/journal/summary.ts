/** The figures of an ended run. The archive's index holds them, so that charts and comparisons read no journal. */
import { OUTCOMES, type Outcome } from '../config/words.ts';
import { sum } from '../system/numbers.ts';
import type { Fault } from './events.ts';
import { roundUsd, workedMs } from './run.ts';
import { errandsAndCalls, type RunState } from './run-state.ts';
import { Words } from './words.ts';

export interface ToolFigures {
  tool: string;
  errors: number;
  /** One for each call. */
  latenciesMs: number[];
}

export interface Summary {
  runId: string;
  agent: string;
  admittedAt: number;
  endedAt: number;
  /** Its cost is also in its parent's. */
  isResearcher: boolean;
  /** The id of its agent's version, and then the digest of each part, with dots between them. */
  version?: string;
  outcome: Outcome;
  steps: number;
  costUsd: number;
  workedMs: number;
  tokensIn: number;
  tokensOut: number;
  tools: ToolFigures[];
}

type Heading = Pick<Summary, 'runId' | 'agent' | 'admittedAt'>;

/** An answer, a refusal by the owner or the policy, and a call that was never made are no errors of a tool. */
const NO_ERROR: readonly (Fault | undefined)[] = [
  undefined,
  'not_found',
  'denied',
  'declined',
  'expired',
  'repeated',
  'interrupted',
];

/** A model can make up any number of names, and any text as one. */
const NO_SUCH_TOOL = '(unknown)';

export function summaryOf(run: RunState): Summary | undefined {
  const { runId, admitted, ended, steps, failures, consulted, summary } = run;
  if (!ended) return undefined;
  const modelCalls = [...steps.flatMap((step) => [...step.failures, step.reply]), ...failures, ...consulted];
  const usages = [...modelCalls, ...(summary ? [summary] : [])].map(({ usage }) => usage);
  const version = run.prepared?.version;
  return {
    runId,
    agent: admitted.agent,
    admittedAt: admitted.at,
    endedAt: ended.at,
    isResearcher: admitted.parent !== undefined,
    version: version && [version.id, ...version.parts].join('.'),
    outcome: ended.outcome,
    steps: steps.length,
    costUsd: roundUsd(run.costUsd),
    workedMs: Math.round(workedMs(run)),
    tokensIn: sum(usages.map(({ input }) => input)),
    tokensOut: sum(usages.map(({ output }) => output)),
    tools: toolFiguresOf(run),
  };
}

function toolFiguresOf(run: RunState): ToolFigures[] {
  const figures = new Map<string, ToolFigures>();
  for (const { tool: name, result } of errandsAndCalls(run)) {
    if (!result || result.fault === 'interrupted') continue;
    const tool = result.fault === 'no_such_tool' || !/^[\w-]{1,64}$/.test(name) ? NO_SUCH_TOOL : name;
    const known = figures.get(tool) ?? { tool, errors: 0, latenciesMs: [] };
    known.errors += Number(!NO_ERROR.includes(result.fault));
    known.latenciesMs.push(result.latencyMs);
    figures.set(tool, known);
  }
  return [...figures.values()];
}

/** Words on one line. A hundred thousand of these are read for one chart, which JSON and a schema would make slow. */
export function summaryText(summary: Summary): string {
  const { outcome, isResearcher, version, tools, endedAt, admittedAt } = summary;
  const { steps, costUsd, workedMs, tokensIn, tokensOut } = summary;
  const figures = [endedAt - admittedAt, steps, costUsd, workedMs, tokensIn, tokensOut];
  return [
    outcome,
    isResearcher ? 'researcher' : (version ?? '-'),
    ...figures,
    ...tools.map(({ tool, errors, latenciesMs }) => [tool, errors, ...latenciesMs].join(',')),
  ].join(' ');
}

export function readSummary(text: string, { runId, agent, admittedAt }: Heading): Summary | undefined {
  const words = new Words(text);
  const first = words.upTo(' ');
  const outcome = OUTCOMES.find((one) => one === first);
  if (!outcome) return undefined;
  const version = words.upTo(' ');
  return {
    runId,
    agent,
    admittedAt,
    endedAt: admittedAt + words.number(),
    isResearcher: version === 'researcher',
    version: version.includes('.') ? version : undefined,
    outcome,
    steps: words.number(),
    costUsd: words.number(),
    workedMs: words.number(),
    tokensIn: words.number(),
    tokensOut: words.number(),
    tools: readTools(words),
  };
}

function readTools(words: Words): ToolFigures[] {
  const tools: ToolFigures[] = [];
  while (!words.isAtEnd) {
    const figures = { tool: words.upTo(','), errors: words.number(), latenciesMs: [words.number()] };
    while (words.isAfterComma) figures.latenciesMs.push(words.number());
    tools.push(figures);
  }
  return tools;
}
