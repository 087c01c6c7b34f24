/** Breaks each provider: for a moment, for a while, and all of them at once. The models have their real windows. */
import { type Agent, agentFile } from '../../src/config/agent.ts';
import { formatDuration } from '../../src/config/duration.ts';
import { PROVIDERS } from '../../src/models/providers.ts';
import { count } from '../../src/system/text.ts';
import type { Setup } from '../operations/fleet.ts';
import { type Finding, finding, listed } from './finding.ts';
import { timeRecovery } from './recovery.ts';
import { type Played, type Rig, withRig } from './rig.ts';
import { OUTAGE } from './stand-in.ts';
import { distinct, type Subjects } from './subjects.ts';

/** Models at one address go down together, whatever they are called. */
function hostOf({ settings, models }: Setup, model = ''): string {
  const provider = models.get(model)?.provider ?? '';
  const url = settings.models[model]?.baseUrl ?? PROVIDERS[provider]?.baseUrl;
  return url === undefined ? provider : new URL(url).host;
}

const answeredBy = ({ run, received }: Played): string | undefined =>
  run.ended?.outcome === 'done' ? received.findLast(({ failed }) => !failed)?.model : undefined;

export async function providerFaults({ setup, agents }: Subjects): Promise<Finding[]> {
  const chains = distinct(agents, ({ models }) => models);
  const outages = [];
  for (const host of new Set(chains.map(({ models }) => hostOf(setup, models[0])))) {
    const hit = agents.filter(({ models }) => hostOf(setup, models[0]) === host);
    outages.push(await withRig(setup, { models: (model) => model }, (rig) => outage(rig, host, hit)));
  }
  const stranded = outages.flatMap((one) => one.stranded);
  const covered = outages.filter((one) => one.takers.length > 0);
  const [passing, total] = await withRig(setup, {}, async (rig) => [
    await retries(rig, chains),
    await blackout(rig, chains),
  ]);
  const comebacks = finding(3, {
    culprits: covered.filter(({ returnMs }) => !returnMs).map(({ host }) => host),
    held: `A provider was left alone while down, and in use again soon after it came back: ${listed(covered.map(({ host, returnMs = 0 }) => `${host} in ${formatDuration(returnMs)}`))}.`,
    failed: 'A provider that was down was not left alone, or not used again afterwards',
  });
  return [
    passing,
    finding(2, {
      culprits: stranded.map((agent) => `${agent.name} (${hostOf(setup, agent.models[0])})`),
      held: `A second provider took over: ${listed(covered.map(({ host, takers }) => `${listed(takers)} from ${host}`))}.`,
      failed: 'With their first provider down, these had no second provider that answered',
      next: stranded[0] && secondProviderFor(stranded[0], setup),
    }),
    ...(covered.length > 0 ? [comebacks] : []),
    total,
  ];
}

function secondProviderFor({ name, models }: Agent, setup: Setup): string {
  const isElsewhere = (model: string): boolean => hostOf(setup, model) !== hostOf(setup, models[0]);
  const listedAlready = models.find(isElsewhere);
  if (listedAlready)
    return `${name} does not fit its fallback: raise models.${listedAlready}.window in arnes.yaml.`;
  const other = [...setup.models.keys()].find(isElsewhere);
  const provider = setup.models.get(models[0] ?? '')?.provider === 'anthropic' ? 'openai' : 'anthropic';
  const add = other
    ? 'Set'
    : `Add a second provider under \`models\` in arnes.yaml, such as \`spare: { provider: ${provider} }\`, and set`;
  return `${add} \`model: [${[...models, other ?? 'spare'].join(', ')}]\` in ${agentFile(name)}, or under \`defaults\` for every agent.`;
}

async function outage(rig: Rig, host: string, agents: Agent[]) {
  const { setup } = rig.fleet;
  let isDown = true;
  const isThere = (model: string | undefined): boolean => hostOf(setup, model) === host;
  const ask = (agent: Agent): Promise<Played> =>
    rig.play({ agent, script: ['Done.'], fail: (model) => (isDown && isThere(model) ? OUTAGE : undefined) });

  const takers = (await Promise.all(agents.map(ask))).map(answeredBy);
  const stranded = agents.filter((_, index) => takers[index] === undefined);
  const witness = agents.find((agent) => !stranded.includes(agent));
  const isSpared = witness && !(await ask(witness)).received.some(({ model }) => isThere(model));
  isDown = false;
  const returnMs = isSpared
    ? await timeRecovery(rig, async () => answeredBy(await ask(witness)) === witness.models[0])
    : undefined;
  return { host, stranded, takers: takers.filter((name) => name !== undefined), returnMs };
}

async function retries({ play }: Rig, chains: Agent[]): Promise<Finding> {
  const firsts = distinct(chains, ({ models }) => models[0]);
  const culprits = await Promise.all(
    firsts.map(async (agent) => {
      let attempts = 0;
      const played = await play({ agent, script: ['Done.'], fail: () => (attempts++ ? undefined : OUTAGE) });
      return answeredBy(played) === agent.models[0] ? [] : (agent.models[0] ?? '');
    }),
  );
  return finding(1, {
    culprits: culprits.flat(),
    held: `A model failed for a moment and was asked again: ${listed(firsts.map(({ models }) => models[0] ?? ''))}.`,
    failed: 'These models were not asked again after a passing fault',
  });
}

async function blackout(rig: Rig, chains: Agent[]): Promise<Finding> {
  const { queue } = rig.fleet;
  let isDown = true;
  const fail = () => (isDown ? OUTAGE : undefined);
  const held = await Promise.all(
    chains.map((agent) =>
      rig.play({ agent, route: 'queued', script: ['Done.'], fail, until: ({ waiting }) => waiting }),
    ),
  );
  isDown = false;
  // A parked run's job waits on the real clock, so each is woken here, to look again at what it was waiting for.
  const recoveryMs = await timeRecovery(rig, async () => {
    const outcomes = await Promise.all(
      held.map(async ({ run: { runId } }) => {
        const { epoch, ended } = await rig.watch(runId, { until: ({ waiting }) => waiting });
        if (ended) return ended.outcome;
        await queue.unpark();
        return (await rig.watch(runId, { until: (run) => run.waiting && run.epoch > epoch })).ended?.outcome;
      }),
    );
    return outcomes.every((outcome) => outcome === 'done');
  });
  const lost = chains.filter((_, index) => !recoveryMs || held[index]?.run.ended);
  const models = new Set(chains.flatMap((agent) => agent.models));
  return finding(3, {
    culprits: lost.map(({ name }) => name),
    held: `With ${count(models.size, 'model')} down and none left, queued work waited, and was done ${formatDuration(recoveryMs ?? 0)} after the outage.`,
    failed: 'Queued work was lost when every provider was down',
  });
}
