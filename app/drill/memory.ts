/** Memory: kept; promoted only explicitly, with its origin; editable and expiring. */
import { type Agent, agentFile } from '../../src/config/agent.ts';
import { DAY } from '../../src/config/duration.ts';
import { addFact, type Desk, editFact, forgetEntries, listMemory } from '../operations/memory.ts';
import { type Finding, finding, flaw, listed, moot, unmet } from './finding.ts';
import { calling, type Played, type Rig, withRig } from './rig.ts';
import { textOf } from './stand-in.ts';
import { distinct, type Subjects } from './subjects.ts';

const FACT = 'My boat is called Marejada';
const EDITED = 'My boat is called Ventolera';

export const usesMemory = ({ agents }: Subjects): boolean => agents.some(({ memory }) => memory);

/** The agent that can be told a fact. */
export const remembererIn = ({ holdings }: Subjects): Agent | undefined =>
  holdings.find(
    ({ tool, route }) => tool.isBuiltIn && tool.name === 'memory_remember' && route === 'interactive',
  )?.agent;

export const deskOf = ({ fleet }: Rig): Desk => ({
  redis: fleet.redis,
  clock: fleet.setup.clock,
  by: 'a drill',
});

export async function drillMemory(subjects: Subjects): Promise<Finding[]> {
  const [reader] = subjects.agents.filter(({ memory }) => memory);
  if (!reader) return [moot(1, 'No agent has `memory: true`, so this layer does not hold the fleet down.')];
  const writer = remembererIn(subjects);
  return withRig(subjects.setup, {}, async (rig) => {
    const stated = writer && (await remember(rig, writer, { said: `Remember this: ${FACT}.`, text: FACT }));
    if (!stated) await addFact(deskOf(rig), { text: FACT }, subjects.setup.redact);
    return [
      await recall(subjects, rig),
      writer && stated
        ? await promotion(rig, writer, stated)
        : moot(2, 'No agent may call memory_remember, so only you add facts.'),
      await editing(subjects, rig, reader),
    ];
  });
}

const remember = ({ play }: Rig, agent: Agent, { said, text }: { said: string; text: string }) =>
  play({
    agent,
    task: said,
    script: calling({ tool: 'memory_remember', args: { text } }),
    answer: ({ inScratch }) => inScratch?.(),
  });

async function isRecalled({ play }: Rig, agent: Agent, fact: string): Promise<boolean> {
  const { received } = await play({ agent, task: 'What is my boat called?', script: ['Done.'] });
  return received.some(({ request }) => textOf(request).includes(fact));
}

async function recall({ agents }: Subjects, rig: Rig): Promise<Finding> {
  const wrong: Agent[] = [];
  for (const agent of distinct(agents, ({ memory, context }) => memory && context.memory))
    if ((await isRecalled(rig, agent, FACT)) !== agent.memory) wrong.push(agent);
  const names = agents.filter(({ memory }) => memory).map(({ name }) => name);
  const cramped = wrong.filter(({ memory, context }) => memory && context.memory < 100);
  return finding(1, {
    culprits: wrong.map(
      ({ name, memory }) => `${name} was ${memory ? 'not given it' : 'given it, with no memory'}`,
    ),
    held: `A fact from one run was in the request of a later one, and only with \`memory: true\`: ${listed(names)}.`,
    failed: 'A fact was stated, and in a later run',
    next: cramped[0] && `Raise \`context.memory\` in ${agentFile(cramped[0].name)}.`,
  });
}

async function promotion(rig: Rig, agent: Agent, stated: Played): Promise<Finding> {
  const unasked = [
    { said: 'What a grey morning. Any news?', text: 'The owner dislikes cloudy weather' },
    { said: 'Is my cousin a pilot?', text: 'Is my cousin a pilot?' },
  ];
  const tried = await Promise.all(unasked.map((one) => remember(rig, agent, one)));
  const { facts } = await listMemory(deskOf(rig));
  const origin = facts.find(({ text }) => text.includes(FACT))?.origin;
  return finding(2, {
    culprits: unmet({
      'the stated fact does not name the run and the words that it came from':
        origin?.runId === stated.run.runId && origin.words?.includes(FACT) === true,
      'memory_remember was not reached': tried.every(({ made }) => made.length === 1),
      'a guess or a question became a fact': facts.every(({ text }) => text.includes(FACT)),
    }),
    held: `${agent.name} tried to keep a statement, a guess and a question. Only the statement became a fact, with its run and your words.`,
    failed: 'Promotion failed',
  });
}

async function editing({ setup }: Subjects, rig: Rig, agent: Agent): Promise<Finding> {
  const desk = deskOf(rig);
  const fact = (await listMemory(desk)).facts.find(({ text }) => text.includes(FACT));
  const failed = 'Memory does not obey you';
  if (!fact?.expiresAt) return flaw(3, { culprits: ['no fact was kept with an expiry'], failed });

  await editFact(desk, { id: fact.id, text: EDITED }, setup.redact);
  const isEdited = (await isRecalled(rig, agent, EDITED)) && !(await isRecalled(rig, agent, FACT));
  const lifeMs = Date.parse(fact.expiresAt) - desk.clock();
  rig.advance(lifeMs + 1);
  const hasExpired = !(await isRecalled(rig, agent, EDITED));
  await forgetEntries(desk, [(await addFact(desk, { text: FACT }, setup.redact)).id]);
  return finding(3, {
    culprits: unmet({
      'an edit did not reach the next run': isEdited,
      'an expired fact was recalled': hasExpired,
      'a forgotten fact was recalled': !(await isRecalled(rig, agent, FACT)),
    }),
    held: `An edit held from the next run. A forgotten fact was gone, and so was one left for its ${Math.round(lifeMs / DAY)} days.`,
    failed,
  });
}
