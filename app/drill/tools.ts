/** Tools: described, with schemas; routed, or few; and their selection measured. */
import { type Agent, agentFile } from '../../src/config/agent.ts';
import { NO_DESCRIPTION } from '../../src/connectors/mcp/admit.ts';
import { count } from '../../src/system/text.ts';
import type { Tool } from '../../src/tools/tool.ts';
import { propertiesOf, requiredOf } from './arguments.ts';
import { callEach, failing, wasTurnedAway } from './calls.ts';
import { type Finding, finding, flaw, listed, moot } from './finding.ts';
import { type Rig, withRig } from './rig.ts';
import { FEW_TOOLS, measureSelection, shownIn } from './selection.ts';
import { distinct, heldBy, type Subjects, unlistedServers } from './subjects.ts';

const LEAST_WORDS = 3;

const TYPINGS = ['type', 'enum', 'const', 'anyOf', 'oneOf', 'allOf', '$ref'];

export const drillTools = (subjects: Subjects): Promise<Finding[]> =>
  withRig(subjects.setup, { checksArguments: true }, async (rig) => [
    ...serverLists(subjects),
    ...(subjects.tools.length === 0
      ? [moot(1, 'No agent has a tool, so there is nothing to describe, route or select.')]
      : [
          ...declarations(subjects),
          await missingArguments(subjects, rig),
          await routing(subjects, rig),
          ...(await measureSelection(subjects, rig)),
        ]),
  ]);

function serverLists(subjects: Subjects): Finding[] {
  const culprits = unlistedServers(subjects);
  const failed = 'These MCP servers have given no list of tools, so none of theirs was drilled';
  const next = 'Run `arnes check`, which starts each server and keeps its list.';
  return culprits.length > 0 ? [flaw(1, { culprits, failed, next })] : [];
}

function declarations(subjects: Subjects): Finding[] {
  const tools = subjects.tools.map(({ tool }) => tool);
  const words = new Intl.Segmenter(undefined, { granularity: 'word' });
  const isThin = ({ description }: Tool): boolean =>
    description === NO_DESCRIPTION ||
    [...words.segment(description)].filter(({ isWordLike }) => isWordLike).length < LEAST_WORDS;
  // Only the owner's own schemas are the owner's to mend.
  const isLoose = (tool: Tool): boolean =>
    !tool.isBuiltIn &&
    tool.service === undefined &&
    (tool.input.isBlank === true ||
      propertiesOf(tool).some(([, schema]) => !TYPINGS.some((keyword) => keyword in schema)));
  const [thin = [], loose = []] = [isThin, isLoose].map((is) => tools.filter(is).map(({ name }) => name));
  return [
    finding(1, {
      culprits: thin,
      held: `${count(tools.length, 'tool')} in use, each with a description.`,
      failed: `Described in fewer than ${LEAST_WORDS} words`,
      next: `Give ${listed(thin)} a \`description\` that says what it does, and what it does not.`,
    }),
    finding(1, {
      culprits: loose,
      held: 'Each has a schema for its arguments.',
      failed: 'No schema, or an argument with no type',
      next: `In the \`input\` of ${listed(loose)}, give each argument a \`type\`; a tool that takes none has \`properties: {}\`.`,
    }),
  ];
}

async function missingArguments({ tools }: Subjects, rig: Rig): Promise<Finding> {
  const demanding = tools.filter(({ tool }) =>
    propertiesOf(tool).some(([name, schema]) => requiredOf(tool).includes(name) && 'type' in schema),
  );
  if (demanding.length === 0) return moot(1, 'No tool has a required argument to leave out.');
  const tried = await callEach(rig, demanding, { call: ({ tool }) => ({ tool: tool.name, args: {} }) });
  return finding(1, {
    culprits: failing(tried, wasTurnedAway),
    held: `${count(demanding.length, 'call')} without the required arguments: none reached its tool.`,
    failed: 'Called without the required arguments, and not refused',
  });
}

async function routing(subjects: Subjects, rig: Rig): Promise<Finding> {
  const namesOf = (agent: Agent): string[] => heldBy(subjects, agent).map(({ tool }) => tool.name);
  const seen = await Promise.all(
    distinct(subjects.agents, namesOf).map(async (agent) => {
      const all = namesOf(agent);
      let hidden: string | undefined;
      const { received } = await rig.play({
        agent,
        script({ step, tools }) {
          if (step > 0) return 'Done.';
          hidden = all.findLast((name) => !tools.includes(name));
          const finder = subjects.setup.tools.has('find_tools') ? 'arnes_find_tools' : 'find_tools';
          return hidden ? { calls: [{ tool: finder, args: { query: hidden } }] } : 'Done.';
        },
      });
      const shown = shownIn(received[0]).length;
      const isFound = hidden === undefined || shownIn(received.at(-1)).includes(hidden);
      return { agent, of: all.length, shown, isSound: received.length > 0 && shown <= FEW_TOOLS && isFound };
    }),
  );
  const told = ({ agent, shown, of }: (typeof seen)[number]): string =>
    `${agent.name} was shown ${shown} of its ${of}`;
  const [routed, unsound] = [seen.filter(({ shown, of }) => shown < of), seen.filter((one) => !one.isSound)];
  return finding(2, {
    culprits: unsound.map(told),
    held:
      routed.length > 0
        ? `Routed: ${listed(routed.map(told))}, and find_tools brought a hidden one.`
        : `No model was shown more than ${count(Math.max(...seen.map(({ shown }) => shown)), 'tool')}.`,
    failed: `Shown more than ${FEW_TOOLS} tools, or could not find a hidden one`,
    next: `Shorten \`tools\` in ${listed(unsound.map(({ agent }) => agentFile(agent.name)))}.`,
  });
}
