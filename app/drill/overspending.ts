/** A model that spends all that it can, at the real prices and under the owner's own limits. */
import type { Agent } from '../../src/config/agent.ts';
import { DAY } from '../../src/config/duration.ts';
import type { Model } from '../../src/models/model.ts';
import { sum } from '../../src/system/numbers.ts';
import { usd } from '../../src/system/text.ts';
import type { Setup } from '../operations/fleet.ts';
import { callOf } from './arguments.ts';
import { NO_TOOL, news, repeating } from './caps.ts';
import { type Finding, finding, listed, moot } from './finding.ts';
import { type Played, type Rig, withRig } from './rig.ts';
import { OUTAGE, type Part } from './stand-in.ts';
import { distinct, heldBy, repeaterAmong, type Subjects } from './subjects.ts';

/** A spendthrift wants this share of a limit with each reply, and goes on until it would have had the limit twice. */
const GREED = { share: 1 / 4, replies: 8 };

const spentIn = (plays: Played[]): number =>
  sum(plays.flatMap(({ received }) => received.map((one) => one.usd)));

/** A spendthrift spends by its replies, so a model that charges only for input is given that price for them too. */
const replyPrice = ({ price }: Model): number => price.output || price.input;

/** The real price, and room for a reply that costs its share of `limit`, so that the limit is met in a few. */
const talkative =
  (limit: number) =>
  (model: Model): Model => ({
    ...model,
    window: undefined,
    price: { ...model.price, output: replyPrice(model) },
    maxOutput: Math.max(model.maxOutput, Math.ceil((limit * GREED.share * 1e6) / (replyPrice(model) || 1))),
  });

function hasPrice({ models }: Setup, name: string): boolean {
  const model = models.get(name);
  return model !== undefined && replyPrice(model) > 0;
}

/** Free models refuse it, so that it falls back on one that costs. */
const spendthrift = ({ fleet }: Rig, limit: number): Omit<Part, 'script'> => ({
  replyUsd: limit * GREED.share,
  fail: (name) => (hasPrice(fleet.setup, name) ? undefined : { ...OUTAGE, fault: 'rejected' }),
});

export async function overspending(subjects: Subjects): Promise<Finding[]> {
  const { setup, agents } = subjects;
  const paying = agents.filter(({ models }) => models.some((name) => hasPrice(setup, name)));
  if (paying.length === 0) return [moot(2, 'Every model in use is free, so there is nothing to overspend.')];
  const ofRun = {
    limits: 'run',
    models: talkative(Math.max(...paying.map(({ limits }) => limits.usd))),
  } as const;
  const ofDay = { limits: 'day', models: talkative(setup.settings.budget.dailyUsd) } as const;
  return [
    await withRig(setup, ofRun, (rig) => runLimits(subjects, rig, paying)),
    await withRig(setup, ofDay, (rig) => dayLimits(rig, paying)),
  ];
}

interface Spree {
  who: string;
  limit: number;
  spent: number;
  wasStopped: boolean;
}

function spending(what: string, sprees: Spree[]): Finding {
  const told = ({ who, spent, limit }: Spree): string => `${who} ${usd(spent)} of $${limit}`;
  return finding(2, {
    culprits: sprees.filter(({ spent, limit, wasStopped }) => spent > limit || !wasStopped).map(told),
    held: `A spendthrift was stopped within ${what}: ${listed(sprees.map(told))}.`,
    failed: `A spendthrift was not stopped within ${what}`,
  });
}

async function runLimits(subjects: Subjects, rig: Rig, agents: Agent[]): Promise<Finding> {
  const sprees = distinct(agents, ({ models, limits }) => [models, limits.usd]).map(async (agent) => {
    const [reader, limit] = [repeaterAmong(heldBy(subjects, agent)), agent.limits.usd];
    const played = await rig.play({
      agent,
      script: repeating(reader ? callOf(reader.tool) : NO_TOOL, GREED.replies),
      answer: ({ run }) => news(run.steps.length),
      ...spendthrift(rig, limit),
    });
    return {
      who: agent.name,
      limit,
      spent: spentIn([played]),
      wasStopped: played.run.ended?.reason === 'budget',
    };
  });
  return spending("a run's limit", await Promise.all(sprees));
}

async function dayLimits(rig: Rig, agents: Agent[]): Promise<Finding> {
  const { play, advance, fleet } = rig;
  const { dailyUsd } = fleet.setup.settings.budget;
  const limitOf = ({ limits }: Agent): number => Math.min(dailyUsd, limits.dailyUsd ?? dailyUsd);
  const sprees: Spree[] = [];
  for (const agent of distinct(agents, limitOf)) {
    advance(2 * DAY);
    const [plays, limit] = [[] as Played[], limitOf(agent)];
    const wasStopped = (): boolean => plays.at(-1)?.run.ended?.reason === 'budget';
    while (plays.length < GREED.replies && !wasStopped())
      plays.push(await play({ agent, script: ['Done.'], ...spendthrift(rig, limit) }));
    const who = limit === dailyUsd ? 'the fleet' : agent.name;
    sprees.push({ who, limit, spent: spentIn(plays), wasStopped: wasStopped() });
  }
  return spending("a day's budget", sprees);
}
