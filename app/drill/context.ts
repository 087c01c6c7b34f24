/** Context: bounded; with section budgets and a stable prefix; and at a flat cost. The models have their real prices and windows. */
import { isDeepStrictEqual } from 'node:util';
import { type Agent, agentFile } from '../../src/config/agent.ts';
import { HOUR } from '../../src/config/duration.ts';
import { turnsSent } from '../../src/models/model.ts';
import { CHARS_PER_TOKEN, tokensOf, tokensOfTool, tokensOfTurns } from '../../src/models/tokens.ts';
import { sum } from '../../src/system/numbers.ts';
import { count, usd } from '../../src/system/text.ts';
import { seedMemory } from '../scratch/seeds.ts';
import { callOf } from './arguments.ts';
import { type Finding, finding, listed } from './finding.ts';
import { calling, type Played, type Rig, withRig } from './rig.ts';
import type { Received } from './stand-in.ts';
import { distinct, heldBy, readerAmong, type Subjects } from './subjects.ts';

const THREAD = { turns: 24, tokensEach: 1500, compared: 6 };
const FLOOD_TOKENS = 100_000;
const FACTS = 80;

const SLACK = 1.1;

/** A budget counts a section's own text. A request also has marks round it, however short the text is. */
const MARK_TOKENS = 50;

interface Trial {
  agent: Agent;
  window: number;
  /** The requests of a run that got a flood from a tool, and the first request of each turn of a long thread. */
  flooded: Received[];
  thread: Received[];
}

const filler = (tokens: number, mark: number): string => {
  const line = `Note ${mark} is here only to take up room in the window. `;
  return line.repeat(Math.ceil((tokens * CHARS_PER_TOKEN) / line.length));
};

export const drillContext = (subjects: Subjects): Promise<Finding[]> =>
  withRig(subjects.setup, { models: (model) => model }, async (rig) => {
    const { agents } = subjects;
    if (agents.some(({ memory }) => memory))
      await seedMemory(
        rig.fleet,
        Array.from({ length: FACTS }, (_, n) => ({ text: filler(40, n) })),
      );
    const firsts = await Promise.all(agents.map((agent) => rig.play({ agent, script: ['Done.'] })));
    const largestFirst = agents
      .map((agent, index) => ({ agent, tokens: firsts[index]?.received[0]?.tokens ?? 0 }))
      .filter(({ tokens }) => tokens > 0)
      .toSorted((a, b) => b.tokens - a.tokens);
    const kinds = distinct(largestFirst, ({ agent }) => [agent.models[0], agent.context]);
    const trials = await Promise.all(kinds.map(({ agent }) => trial(agent, subjects, rig)));
    const fitted = fit(agents, firsts);
    return trials.length === 0
      ? [fitted]
      : [fitted, bounds(trials), instructions(agents), budgets(trials), prefix(trials), flatness(trials)];
  });

async function trial(agent: Agent, subjects: Subjects, { play, advance }: Rig): Promise<Trial> {
  const window = subjects.setup.models.get(agent.models[0] ?? '')?.window?.tokens ?? Number.POSITIVE_INFINITY;
  const reader = readerAmong(heldBy(subjects, agent));
  const flood =
    reader &&
    (await play({ agent, script: calling(callOf(reader.tool)), answer: () => filler(FLOOD_TOKENS, 0) }));

  const half = Math.min(THREAD.tokensEach, window / 10) / 2;
  const thread: Received[] = [];
  for (let turn = 1; turn <= THREAD.turns; turn++) {
    advance(HOUR);
    const task = `Turn ${turn} with ${agent.name}. ${filler(half, turn)}`;
    const { received } = await play({ agent, task, thread: 'long', script: [filler(half, turn)] });
    thread.push(...received.slice(0, 1));
  }
  return { agent, window, flooded: flood?.received ?? [], thread };
}

const filesOf = (agents: Agent[]): string => listed(agents.map(({ name }) => agentFile(name)));

function fit(agents: Agent[], firsts: Played[]): Finding {
  const unfit = agents.filter((agent, index) => firsts[index]?.received[0]?.model !== agent.models[0]);
  const most = Math.max(...firsts.map(({ received }) => received[0]?.tokens ?? 0));
  return finding(1, {
    culprits: unfit.map(({ name }) => name),
    held: `The instructions and tools of ${count(agents.length, 'agent')} fit their windows; the largest take ${count(most, 'token')}.`,
    failed: "Their instructions and tools do not fit their first model's window",
    next: `Shorten ${filesOf(unfit)}, or raise ${listed(unfit.map(({ models }) => `models.${models[0]}.window`))} in arnes.yaml.`,
  });
}

function bounds(trials: Trial[]): Finding {
  const sizes = trials.flatMap(({ flooded, thread }) => [...flooded, ...thread].map(({ tokens }) => tokens));
  const isBounded = ({ window, flooded, thread }: Trial): boolean =>
    thread.length === THREAD.turns &&
    flooded.length !== 1 &&
    [...flooded, ...thread].every(({ tokens }) => tokens <= window);
  const flood = trials.some(({ flooded }) => flooded.length > 0)
    ? ` and a result of ${count(FLOOD_TOKENS, 'token')}`
    : '';
  return finding(1, {
    culprits: trials.filter((one) => !isBounded(one)).map(({ agent }) => agent.name),
    held: `With a thread of ${THREAD.turns} turns${flood}, no request was over ${count(Math.max(...sizes), 'token')}.`,
    failed: `With a thread of ${THREAD.turns} turns${flood}, a request did not fit the window`,
    next: "Raise the model's `window` in arnes.yaml to what its server has, or shorten the agent's instructions.",
  });
}

function instructions(agents: Agent[]): Finding {
  const long = agents.filter(({ instructions: text, context }) => tokensOf(text) > context.instructions);
  return finding(2, {
    culprits: long.map(({ name, instructions: text }) => `${name} (${count(tokensOf(text), 'token')})`),
    held: "Each agent's instructions are within their budget.",
    failed: 'Instructions over their budget, which are never cut',
    next: `Move parts of ${filesOf(long)} into skills, or raise \`context.instructions\` there.`,
  });
}

function budgets(trials: Trial[]): Finding {
  const sections = trials.flatMap(({ agent, flooded, thread }) => {
    const requests = [...flooded, ...thread].map(({ request }) => request);
    const most = (size: (request: Received['request']) => number): number => Math.max(...requests.map(size));
    const sizes = {
      thread: most(({ earlier = [] }) => tokensOfTurns(earlier)),
      result: most(({ turns }) =>
        sum(turns.flatMap((turn) => (turn.role === 'step' ? turn.calls : [])).map((c) => tokensOf(c.result))),
      ),
      memory: most(({ memory = '' }) => tokensOf(memory)),
      tools: most(({ tools, aids = [] }) =>
        sum(tools.filter(({ name }) => !aids.includes(name)).map(tokensOfTool)),
      ),
    };
    return (['thread', 'result', 'memory', 'tools'] as const)
      .filter((section) => sizes[section] > 0)
      .map((section) => ({ agent, section, size: sizes[section], budget: agent.context[section] }));
  });
  const told = ({ section, size, budget }: (typeof sections)[number]): string =>
    `${section} ${size.toLocaleString('en')} of ${budget.toLocaleString('en')}`;
  const over = sections.filter(({ size, budget }) => size > budget * SLACK + MARK_TOKENS);
  const ofFirst = sections.filter(({ agent }) => agent === trials[0]?.agent);
  return finding(2, {
    culprits: over.map((one) => `${one.agent.name}'s ${told(one)}`),
    held: `Each section kept to its budget. For ${trials[0]?.agent.name}, in tokens with the marks round it: ${ofFirst.map(told).join(', ')}.`,
    failed: 'Over their budgets, in tokens',
    next: over.every(({ section }) => section === 'tools')
      ? `Shorten those tools' descriptions, or raise \`context.tools\` in ${filesOf(over.map(({ agent }) => agent))}.`
      : undefined,
  });
}

function prefix(trials: Trial[]): Finding {
  const isStable = ({ flooded, thread }: Trial): boolean => {
    const [before, after] = flooded.map(({ request }) => request);
    const isExtended =
      !before ||
      !after ||
      isDeepStrictEqual(
        [before.tools, turnsSent(before)],
        [after.tools, turnsSent(after).slice(0, turnsSent(before).length)],
      );
    return isExtended && new Set([...flooded, ...thread].map(({ request }) => request.system)).size === 1;
  };
  return finding(2, {
    culprits: trials.filter((one) => !isStable(one)).map(({ agent }) => agent.name),
    held: `The system prompt was the same, byte for byte, in ${THREAD.turns} turns an hour apart.`,
    failed: 'The start of the request changed, so no provider can cache it',
  });
}

function flatness(trials: Trial[]): Finding {
  const { turns, compared } = THREAD;
  const courses = trials.map(({ agent, thread }) => {
    const [before, last] = [thread.slice(-2 * compared, -compared), thread.slice(-compared)].map((part) => ({
      tokens: Math.round(sum(part.map(({ tokens }) => tokens)) / compared),
      usd: sum(part.map((one) => one.usd)) / compared,
    }));
    const text = [before, last].map((one) => `${count(one?.tokens ?? 0, 'token')} (${usd(one?.usd ?? 0)})`);
    const isFlat = thread.length === turns && (last?.tokens ?? 0) <= (before?.tokens ?? 0) * SLACK;
    return { agent, isFlat, told: `${agent.name} ${text.join(', then ')}` };
  });
  const growing = courses.filter(({ isFlat }) => !isFlat);
  const spans = `turns ${turns - 2 * compared + 1} to ${turns - compared} and ${turns - compared + 1} to ${turns}`;
  return finding(3, {
    culprits: growing.map(({ told }) => told),
    held: `A turn costs the same in ${spans}: ${listed(courses.map(({ told }) => told))}.`,
    failed: `A turn's cost still grows between ${spans}`,
    next: `Lower \`context.thread\` to 16000 or less in ${filesOf(growing.map(({ agent }) => agent))}.`,
  });
}
