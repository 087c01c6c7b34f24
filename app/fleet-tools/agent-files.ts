/** Reading and changing an agent's file. What the file says is the owner's word, so only the owner's approval writes it. */
import { z } from 'zod';
import { agentFile } from '../../src/config/agent.ts';
import { describeProblem, type Problem } from '../../src/config/problems.ts';
import { type BuiltIn, defineBuiltIn } from '../../src/tools/built-in.ts';
import type { Appraisal } from '../../src/tools/caller.ts';
import { toolError } from '../../src/tools/tool.ts';
import { lines } from '../../supervisors/alerts/desk.ts';
import { type AgentChange, agentSource, planChange, saveAgent } from '../operations/agent-files.ts';
import { knownAgent } from '../operations/agents.ts';
import type { Fleet, Setup } from '../operations/fleet.ts';
import { unknownAgentsIn } from '../operations/job-problems.ts';
import { forgedFields, gainsOf } from './agent-powers.ts';
import { agentArgument, found } from './found.ts';

const MAX_CHARS = 30_000;

const FORMAT =
  'YAML front matter between two lines of ---, then its instructions. Fields: description, tools (a list), schedule (a cron line in quotes, or "every 2h"), task, model, deliver, memory, watch (a URL; it wakes when that changes), outputs (agents whose last output it is given), after (an agent whose end starts it). Only the owner can write a program: command, before, or run under watch';

const change = z.strictObject({
  agent: agentArgument.describe("The agent's name: letters, digits, dashes"),
  content: z.string().min(1).max(MAX_CHARS).optional().describe(`The whole file: ${FORMAT}`),
  old: z
    .string()
    .min(1)
    .max(MAX_CHARS)
    .optional()
    .describe('Instead of `content`: text that stands once in the file'),
  new: z.string().max(MAX_CHARS).optional().describe('What takes the place of `old`'),
});

export const agentFileTools = (fleet: () => Fleet): BuiltIn[] => [
  defineBuiltIn({
    name: 'fleet_read_agent',
    description:
      'Show how an agent is configured: its definition, with its instructions or prompt, schedule, model and tools. Does NOT show its runs.',
    risk: 'green',
    timeout: '30s',
    trusted: true,
    input: z.strictObject({ agent: agentArgument }),
    async run({ agent: typed }) {
      const { roster } = fleet().setup;
      const name = await found(() => knownAgent(roster, typed));
      const { problems = [] } = roster.all().find((entry) => entry.name === name) ?? {};
      return lines(
        ...problems.map((one) => `Mistake: ${describeProblem(one)}`),
        await found(() => agentSource(roster, name)),
      );
    },
  }),
  defineBuiltIn({
    name: 'fleet_save_agent',
    description:
      "Create a new agent for a recurring job, or change an agent's schedule, instructions, model or tools. The owner sees the difference and approves it. Does NOT delete an agent, and is not for a simple reminder.",
    risk: 'red',
    timeout: '30s',
    trusted: true,
    input: change,
    appraise: async (args) => appraisalOf(await planned(args, fleet().setup)),
    async run(args, _context, { recheck }) {
      const { setup } = fleet();
      const plan = await planned(args, setup);
      recheck(appraisalOf(plan));
      saveAgent(setup.roster, plan);
      const { name, schedule, warnings } = plan.agent;
      return lines(
        `${name} is saved${schedule ? `, with the schedule "${schedule.text}"` : ''}.`,
        ...warnings.map((one) => `Warning: ${describeProblem(one)}`),
      );
    },
  }),
];

const notValid = (problems: Problem[]): Error =>
  toolError(
    'invalid',
    lines('The file would not be valid, so nothing was saved:', ...problems.map(describeProblem)),
  );

async function planned(args: z.output<typeof change>, setup: Setup): Promise<AgentChange> {
  const { roster, settings } = setup;
  const name = args.agent.normalize();
  const before = await found(() => agentSource(roster, name));
  const after = edited(before, args).replace(/\r\n?/g, '\n').replace(/\n*$/, '\n');
  if (after === before) throw toolError('invalid', 'That changes nothing.');
  const plan = await planChange(roster, name, after);
  if (!plan.ok) throw notValid(plan.problems);
  const { agent, current } = plan.value;
  const errors = unknownAgentsIn(agent, [name, ...roster.all().map((entry) => entry.name)]);
  if (errors.length > 0) throw notValid(errors);
  const fields = forgedFields(agent, current, settings.defaults);
  if (fields.length === 0) return plan.value;
  throw toolError(
    'invalid',
    `Nothing was saved: that adds or changes ${fields.join(' and ')}, which would run a program, or send a secret, with no approval. Only the owner can do so, by editing ${agentFile(name)}; give them the lines to write.`,
  );
}

function edited(
  before: string | undefined,
  { agent, content, old, new: replacement }: z.output<typeof change>,
): string {
  if (content !== undefined && old === undefined) return content;
  if (content !== undefined || old === undefined || replacement === undefined)
    throw toolError('invalid', 'Give either `content`, or `old` and `new`.');
  if (before === undefined)
    throw toolError('not_found', `There is no agent ${agent}; give \`content\` to create it.`);
  const parts = before.split(old);
  if (parts.length === 2) return parts.join(replacement);
  throw toolError(
    'invalid',
    `\`old\` stands ${parts.length - 1} times in the file, and must stand once; fleet_read_agent shows it.`,
  );
}

/** The difference comes last, since on a phone the end of a long approval is a file to open. */
const appraisalOf = ({ agent, current, difference, isNew }: AgentChange): Appraisal => ({
  risk: 'red',
  facts: {
    ...gainsOf(agent, current),
    difference: isNew ? 'a new agent, whose whole file is below' : difference,
  },
});
