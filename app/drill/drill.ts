/** Fire drills on the owner's own configuration. docs/drills.md says what each level takes. */
import { describeProblem } from '../../src/config/problems.ts';
import { codeOf, messageOf, Obstacle, UsageError } from '../../src/system/errors.ts';
import { oneLine } from '../../src/system/text.ts';
import type { Setup } from '../operations/fleet.ts';
import { caps } from './caps.ts';
import { drillContext } from './context.ts';
import { type Finding, flaw, type Level, levelOf } from './finding.ts';
import { drillGovernance } from './governance.ts';
import { drillMemory, usesMemory } from './memory.ts';
import { drillObservability } from './observability.ts';
import { overspending } from './overspending.ts';
import { providerFaults } from './provider-faults.ts';
import { drillSecurity } from './security.ts';
import { type Subjects, subjectsOf, unlistedServers } from './subjects.ts';
import { toolFaults } from './tool-faults.ts';
import { drillTools } from './tools.ts';

const DRILLS = {
  tools: [drillTools],
  context: [drillContext],
  memory: [drillMemory],
  security: [drillSecurity],
  governance: [drillGovernance],
  errors: [toolFaults, caps, overspending, providerFaults],
  observability: [drillObservability],
} satisfies Record<string, ((subjects: Subjects) => Promise<Finding[]>)[]>;

export type LayerName = keyof typeof DRILLS;

export const LAYERS = Object.keys(DRILLS) as LayerName[];

export interface Layer {
  name: LayerName;
  level: Level;
  /** What was seen, a line for each finding. */
  evidence: string;
  /** What would raise the level. Null at 3. */
  next: string | null;
  /** False for memory that no agent has. Its level is then 3, so that it is never the lowest. */
  used: boolean;
  findings: Finding[];
}

export interface DrillReport {
  /** The lowest of the layers that were drilled. */
  level: Level;
  layers: Layer[];
  /** What could not be drilled. */
  warnings: string[];
}

export interface DrillOptions {
  /** Default: all. */
  layers?: readonly LayerName[];
  /** Hears of each layer as soon as it has been drilled. */
  onLayer?(this: void, layer: Layer): void;
}

export async function drill(
  setup: Setup,
  { layers: wanted = LAYERS, onLayer }: DrillOptions = {},
): Promise<DrillReport> {
  const entries = setup.roster.all();
  const warnings = entries.flatMap(({ name, agent, problems }) =>
    agent ? [] : `${name} was not drilled: ${problems.map(describeProblem).join('; ')}`,
  );
  // An agent that is only a command has no model to play.
  const [first, ...others] = entries.flatMap(({ agent }) => (agent && !agent.job.command ? agent : []));
  if (!first)
    throw new UsageError(
      warnings.join('\n') || 'There are no agents to drill; add one that has a model, as agents/NAME.md.',
    );
  const subjects = subjectsOf(setup, [first, ...others]);
  for (const server of unlistedServers(subjects))
    warnings.push(
      `The MCP server ${server} has given no list of tools, so no layer drilled any of them; \`arnes check\` lists them.`,
    );

  const layers: Layer[] = [];
  // One after another: they are bound by the processor, and a small machine has room for few stores.
  for (const name of LAYERS.filter((one) => wanted.includes(one))) {
    const findings: Finding[] = [];
    for (const run of DRILLS[name]) findings.push(...(await run(subjects).catch(brokenOff)));
    const layer = { name, ...gradeOf(findings), used: name !== 'memory' || usesMemory(subjects) };
    layers.push(layer);
    onLayer?.(layer);
  }
  return { level: Math.min(...layers.map(({ level }) => level)) as Level, layers, warnings };
}

/** A harness that throws has failed its drill. A machine that cannot run one has not. */
function brokenOff(error: unknown): Finding[] {
  if (error instanceof Obstacle || /^E[A-Z]+$/.test(codeOf(error) ?? '')) throw error;
  return [flaw(1, { culprits: [oneLine(messageOf(error), 300)], failed: 'The drill broke off' })];
}

function gradeOf(unsorted: Finding[]): Omit<Layer, 'name' | 'used'> {
  const findings = unsorted.toSorted((a, b) => a.level - b.level);
  const level = levelOf(findings);
  const steps = findings.flatMap((one) => (one.level === level + 1 && one.next) || []);
  return {
    level,
    evidence: findings.map(({ saw }) => saw).join('\n'),
    next: [...new Set(steps)].join(' ') || null,
    findings,
  };
}
