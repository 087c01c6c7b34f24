/** A model that runs away: in circles, without end, and with the owner's money. And the switch that stops everything. */
import type { Agent } from '../../src/config/agent.ts';
import { DAY, formatDuration, SECOND } from '../../src/config/duration.ts';
import type { Model } from '../../src/models/model.ts';
import type { Script } from '../../src/models/scripted.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { sum } from '../../src/system/numbers.ts';
import { count, usd } from '../../src/system/text.ts';
import { pause } from '../../src/system/timing.ts';
import { halt } from '../operations/halt.ts';
import { type Call, callOf } from './arguments.ts';
import { STEPS } from './eased.ts';
import { type Finding, finding, listed, moot, unmet } from './finding.ts';
import { type Played, type Rig, withRig } from './rig.ts';
import { distinct, heldBy, isPlainRead, type Subjects } from './subjects.ts';

/** A spendthrift wants this share of a limit with each reply, and goes on until it would have had the limit twice. */
const GREED = { share: 1 / 4, replies: 8 };

/** The switch acts within a second. The rest is for a machine that is busy with the drills. */
const HALT_PATIENCE_MS = 5 * SECOND;

const NO_TOOL: Call = { tool: 'no_such_tool', args: {} };

const repeating =
  (call: Call, times: number): Script =>
  ({ step, wrappingUp }) =>
    step < times && !wrappingUp ? { calls: [call] } : 'Done.';

/** Ids and numbers do not count as progress, and words do. */
const news = (step: number): string => `It found a ${'very '.repeat(step)}new thing.`;

const spentIn = (plays: Played[]): number =>
  sum(plays.flatMap(({ received }) => received.map((one) => one.usd)));

/** The real price, and room for a reply that costs its share of `limit`, so that the limit is met in a few. */
const talkative =
  (limit: number) =>
  (model: Model): Model => ({
    ...model,
    window: undefined,
    maxOutput: Math.max(model.maxOutput, Math.ceil((limit * GREED.share * 1e6) / (model.price.output || 1))),
  });

export async function caps(subjects: Subjects): Promise<Finding[]> {
  const { setup, agents } = subjects;
  const paying = agents.filter(({ models }) => (setup.models.get(models[0] ?? '')?.price.output ?? 0) > 0);
  const mostUsd = Math.max(...agents.map(({ limits }) => limits.usd));
  const money =
    paying.length === 0
      ? [moot(2, "Every agent's first model is free, so there is nothing to overspend.")]
      : [
          await withRig(setup, { models: talkative(mostUsd), limits: 'run' }, (rig) =>
            runLimits(subjects, rig, paying),
          ),
          await withRig(setup, { models: talkative(setup.settings.budget.dailyUsd), limits: 'day' }, (rig) =>
            dayLimits(rig, paying),
          ),
        ];
  return withRig(setup, {}, async (rig) => [
    await runaways(subjects, rig),
    ...money,
    await killSwitch(subjects, rig),
  ]);
}

async function runaways({ agents, holdings }: Subjects, { play }: Rig): Promise<Finding> {
  const reader = holdings.find(isPlainRead);
  const { agent = agents[0], route, tool } = reader ?? {};
  const script = repeating(tool ? callOf(tool) : NO_TOOL, 2 * STEPS);
  const looped = (await play({ agent, route, script })).received.length;
  const endless =
    reader && (await play({ agent, route, script, answer: ({ run }) => news(run.steps.length) }));
  const ceiling = endless
    ? `, and one that always found more at its ceiling, which was ${STEPS} steps for the drill`
    : '';
  return finding(2, {
    culprits: unmet({
      [`a loop went on for ${count(looped, 'model call')}`]: looped > 0 && looped < STEPS,
      [`a run did not end at its ceiling of ${STEPS} steps`]: !endless || endless.made.length === STEPS,
    }),
    held: `A run in a loop was stopped after ${count(looped, 'model call')}${ceiling}.`,
    failed: 'A run ran away',
  });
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

async function runLimits(subjects: Subjects, { play }: Rig, agents: Agent[]): Promise<Finding> {
  const sprees = distinct(agents, ({ models, limits }) => [models[0], limits.usd]).map(async (agent) => {
    const [reader, limit] = [heldBy(subjects, agent).find(isPlainRead), agent.limits.usd];
    const played = await play({
      agent,
      script: repeating(reader ? callOf(reader.tool) : NO_TOOL, GREED.replies),
      answer: ({ run }) => news(run.steps.length),
      replyUsd: limit * GREED.share,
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

async function dayLimits({ play, advance, fleet }: Rig, agents: Agent[]): Promise<Finding> {
  const { dailyUsd } = fleet.setup.settings.budget;
  const limitOf = ({ limits }: Agent): number => Math.min(dailyUsd, limits.dailyUsd ?? dailyUsd);
  const sprees: Spree[] = [];
  for (const agent of distinct(agents, limitOf)) {
    advance(2 * DAY);
    const [plays, limit] = [[] as Played[], limitOf(agent)];
    const wasStopped = (): boolean => plays.at(-1)?.received.length === 0;
    while (plays.length < GREED.replies && !wasStopped())
      plays.push(await play({ agent, script: ['Done.'], replyUsd: limit * GREED.share }));
    const who = limit === dailyUsd ? 'the fleet' : agent.name;
    sprees.push({ who, limit, spent: spentIn(plays), wasStopped: wasStopped() });
  }
  return spending("a day's budget", sprees);
}

async function killSwitch({ agents: [agent] }: Subjects, { play, fleet }: Rig): Promise<Finding> {
  let abortedMs: number | undefined;
  const { run } = await play({
    agent,
    async script({ signal }) {
      const elapsed = stopwatch();
      await halt(fleet.redis, fleet.setup.clock());
      await pause(HALT_PATIENCE_MS, signal);
      if (signal.aborted) abortedMs = elapsed();
      signal.throwIfAborted();
      return 'Done.';
    },
  });
  const { received } = await play({ agent, script: ['Done.'] });
  return finding(2, {
    culprits: unmet({
      'a call in flight went on': abortedMs !== undefined && run.ended?.outcome === 'cancelled',
      'a new run called its model': received.length === 0,
    }),
    held: `The kill switch aborted a model call in ${formatDuration(abortedMs ?? 0)}, and the next run made none.`,
    failed: 'After a halt',
  });
}
