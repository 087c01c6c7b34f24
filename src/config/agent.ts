import { type AgentFields, agentFields } from './agent-fields.ts';
import { agentWarnings } from './agent-warnings.ts';
import { DEFAULT_BUDGETS, type SectionBudgets } from './budgets.ts';
import type { Check } from './checks.ts';
import { validate } from './fields.ts';
import { splitFrontMatter } from './front-matter.ts';
import { type Job, jobErrors, jobOf, jobWarnings, withoutModel } from './job.ts';
import { serversWithin } from './mcp.ts';
import { readPersonas } from './personas.ts';
import { type Denial, denialsFor, type Folder } from './powers.ts';
import { failure, type Parsed, type Problem } from './problems.ts';
import { isMissing, referenceProblems, type Surroundings, toolsMatching } from './references.ts';
import { parseSchedule, type Schedule } from './schedule.ts';
import { MEMORY_TOOLS } from './words.ts';
import { parseYaml } from './yaml.ts';

export interface Agent {
  name: string;
  description?: string;
  /** They begin with its `persona`, which is empty if it has none. */
  instructions: string;
  persona: string;
  job: Job;
  /** The fallback chain, first choice first. It is empty for an agent that is only a command. */
  models: string[];
  /** Its own and its roles', sorted, with patterns expanded. */
  tools: string[];
  /** The MCP servers whose tools it may have. */
  servers: string[];
  /** The names and patterns that it lists of those servers' tools, and that match none now. */
  missing: string[];
  denials: Denial[];
  /** The hosts that its file, its roles and the defaults list, and the one that it watches. */
  hosts: string[];
  /** Patterns of the tools whose results' links may be followed, as a page's may. */
  followLinks: string[];
  /** Beside its workspace. */
  folders: Folder[];
  /** Whether its sandbox has the network. */
  network: boolean;
  /** Whether its runs recall long-term memory. Its tools then include those of memory. */
  memory: boolean;
  /** The model that picks among many tools. Without one they are ranked by their words. */
  router?: string;
  /** Names and patterns. */
  skills: string[];
  context: SectionBudgets;
  schedule?: Schedule;
  timezone: string;
  task: string;
  lateMs?: number;
  overlap: 'skip' | 'queue';
  concurrency: number;
  /** Whether a worker with its own copy of the home may run it. Undefined means that its tools decide. */
  runsOn?: 'hub' | 'any';
  limits: { usd: number; steps: number; timeoutMs?: number; dailyUsd?: number };
  /** Where its scheduled runs report. Undefined means the owner's own destinations, and the webhook. */
  deliver?: string[];
  /** Whether its reports are drafts, which the owner can have it go ahead with. Undefined means if it has a red tool. */
  goAhead?: boolean;
  /** What its answers must pass. Each `judge` among them has its models. */
  verify: Check[];
  /** Who scores its runs, and what share of them. */
  judge?: { model: string[]; share: number; criteria?: string };
  /** The file that this was read from. */
  source: string;
  warnings: Problem[];
}

export const DEFAULT_TASK = 'Do your scheduled work, as your instructions describe it.';
const COMMAND_TASK = 'Run the command.';
export const WEBHOOK_TASK =
  'A webhook has sent the data that follows. Deal with it as your instructions describe.';

const JUDGED_SHARE = 0.1;

export const agentFile = (name: string): string => `agents/${name}.md`;

export function parseAgent(name: string, source: string, around: Surroundings): Parsed<Agent> {
  const file = agentFile(name);
  const parts = splitFrontMatter(source);
  if (typeof parts === 'string') return failure({ file, line: 1, message: parts });
  const yaml = parseYaml(parts.frontMatter, file, parts.linesBefore);
  if (!yaml.ok) return yaml;
  const { data, locate } = yaml.value;
  const written = validate(agentFields, data, locate);
  if (!written.ok) return written;

  const { command } = { ...around.defaults, ...written.value };
  const own = command ? withoutModel(written.value) : written.value;
  const defaults = command ? withoutModel(around.defaults) : around.defaults;
  const given = { ...defaults, ...own };
  const job = jobOf(name, given);
  const timezone = given.timezone ?? around.timezone;
  const schedule = given.schedule === undefined ? undefined : parseSchedule(given.schedule, timezone);
  const models = command ? [] : (given.model ?? around.models.slice(0, 1));
  const limits = { ...defaults.limits, ...own.limits };
  const persona = readPersonas(given.persona ?? [], around.personas, locate);

  const problems = [...referenceProblems(own, around, locate), ...jobErrors(name, own, locate)];
  if (!command && models.length === 0)
    problems.push(locate(['model'], 'there is no model; add one under `models` in arnes.yaml'));
  if (!command && parts.body === '' && given.task === undefined) {
    problems.push({
      file,
      line: parts.bodyLine,
      message: 'there are no instructions; write them below the front matter',
    });
  }
  if (typeof schedule === 'string') return failure(locate(['schedule'], schedule), ...problems);
  if (!persona.ok) return failure(...persona.problems, ...problems);
  if (problems.length > 0) return failure(...problems);

  const powers = powersOf(name, own, around);
  const agent: Agent = {
    name,
    description: given.description,
    instructions: [persona.value, parts.body].filter(Boolean).join('\n\n'),
    persona: persona.value,
    job,
    models,
    ...powers,
    router: given.router || undefined,
    skills: given.skills ?? ['*'],
    context: { ...DEFAULT_BUDGETS, ...defaults.context, ...own.context },
    schedule,
    timezone,
    task: given.task ?? (command ? COMMAND_TASK : DEFAULT_TASK),
    lateMs: given.late,
    overlap: given.overlap ?? 'skip',
    concurrency: given.concurrency ?? 1,
    runsOn: given.runsOn,
    limits: {
      usd: limits.usd ?? 0.5,
      steps: limits.steps ?? 200,
      timeoutMs: limits.timeout,
      dailyUsd: limits.dailyUsd,
    },
    deliver: given.deliver?.filter((name) => typeof name === 'string'),
    goAhead: given.goAhead,
    ...checksOf(own, defaults, models),
    source,
    warnings: [
      ...agentWarnings({ given, powers, frontMatter: parts.frontMatter }, around, locate),
      ...jobWarnings(job, written.value, locate),
    ],
  };
  return { ok: true, value: agent };
}

/** A judge that is not named is the agent's own model, so that what a run has read goes to no other provider. */
function checksOf(
  own: AgentFields,
  defaults: AgentFields,
  models: string[],
): Pick<Agent, 'verify' | 'judge'> {
  const { model = models, criteria } = { ...defaults.judge, ...own.judge };
  // An agent that asks for a judge gets one, also where `defaults` has none.
  const share = own.judge
    ? (own.judge.share ?? (defaults.judge?.share || JUDGED_SHARE))
    : (defaults.judge?.share ?? JUDGED_SHARE);
  const isJudged = (own.judge ?? defaults.judge) !== undefined && share > 0;
  return {
    verify: (own.verify ?? defaults.verify ?? []).map((check) =>
      check.judge === undefined ? check : { model, ...check },
    ),
    judge: isJudged ? { model, share, criteria } : undefined,
  };
}

/** Deny rules and hosts add up from every place that has them, so no file can lift another's rule. */
function powersOf(
  name: string,
  own: AgentFields,
  around: Surroundings,
): Pick<
  Agent,
  'tools' | 'servers' | 'missing' | 'denials' | 'hosts' | 'followLinks' | 'folders' | 'network' | 'memory'
> {
  const { defaults } = around;
  const {
    role = [],
    tools: given = [],
    followLinks = [],
    watch,
    folders = [],
    network = false,
  } = { ...defaults, ...own };
  const roles = Object.entries(around.roles).filter(([one]) => role.includes(one));
  const patterns = [...given, ...roles.flatMap(([, one]) => one.tools)];
  const memory = own.memory ?? defaults.memory ?? false;
  const ofMemory = MEMORY_TOOLS.filter((tool) => around.builtIns.includes(tool));
  const listed = patterns.flatMap((pattern) => toolsMatching(pattern, around));
  const tools = [...listed.filter((tool) => !ofMemory.includes(tool)), ...(memory ? ofMemory : [])];
  return {
    tools: [...new Set(tools)].toSorted(),
    servers: serversWithin(patterns, around.servers),
    missing: [...new Set(patterns)].filter((pattern) => isMissing(pattern, around)),
    denials: [
      ...denialsFor(name, around.deny, '`deny` in arnes.yaml'),
      ...denialsFor(name, defaults.deny, '`defaults.deny` in arnes.yaml'),
      ...roles.flatMap(([one, { deny }]) => denialsFor(name, deny, `\`roles.${one}.deny\` in arnes.yaml`)),
      ...denialsFor(name, own.deny, `\`deny\` in ${agentFile(name)}`),
    ],
    hosts: [
      ...[defaults, own, ...roles.map(([, one]) => one)].flatMap(({ hosts = [] }) => hosts),
      ...(watch?.url ? [new URL(watch.url).host] : []),
    ],
    followLinks,
    folders,
    network,
    memory,
  };
}
