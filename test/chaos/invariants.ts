/** What must hold of a round's evidence. Each check gives its breaches, as sentences, and uses none of the product's code. */
import { CAPS, SPENDERS } from './fleet.ts';

export const NO_BREACHES = { outcomes: [], effects: [], spending: [], soundness: [] };

export const breachesOf = (round) => ({
  outcomes: [...ofTasks(round), ...ofListedRuns(round), ...ofDueTimes(round)],
  effects: repeatedEffects(round.effects),
  spending: ofSpending(round),
  soundness: ofSoundness(round),
});

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

const repeated = (items, keyOf) => [...grouped(items, keyOf)].filter(([, group]) => group.length > 1);

const sends = (effects) => effects.filter(({ verb }) => verb === 'send');

function ofTasks({ tasks, runs, effects }) {
  const listed = new Map(runs.map((run) => [run.runId, run]));
  const effectsOf = grouped(effects, ({ task }) => task);
  return tasks.flatMap(({ id, agent, accepted, answers }) => {
    if (answers.length !== 1)
      return accepted || answers.length > 1 ? `${id} has ${answers.length} outcomes` : [];
    const [{ runId, outcome, error }] = answers;
    const own = effectsOf.get(id) ?? [];
    if (error) return `${id} was refused: ${error}`;
    if (listed.get(runId)?.outcome !== outcome)
      return `${id} was answered ${outcome}, and its run is listed as ${listed.get(runId)?.outcome}`;
    if (own.some((effect) => effect.runId !== runId)) return `${id} was worked on by a second run`;
    const writes = !Object.values(SPENDERS).some(({ name }) => name === agent);
    return writes && outcome === 'done' && sends(own).length === 0
      ? `${id} is done, and its write was never made`
      : [];
  });
}

function ofListedRuns({ tasks, runs, effects }) {
  const answered = new Set(tasks.flatMap(({ answers }) => answers.map(({ runId }) => runId)));
  const listed = new Set(runs.map(({ runId }) => runId));
  return [
    ...repeated(runs, ({ runId }) => runId).map(([runId]) => `run ${runId} is listed twice`),
    ...runs
      .filter(({ outcome }) => !outcome)
      .map(({ runId, agent, state }) => `run ${runId} of ${agent} is still ${state}`),
    ...runs
      .filter(({ route, runId }) => route === 'queued' && !answered.has(runId))
      .map(({ runId }) => `run ${runId} answered no task`),
    ...[...new Set<string>(effects.map(({ runId }) => runId))]
      .filter((runId) => !listed.has(runId))
      .map((runId) => `run ${runId} called a tool, and is not listed`),
  ];
}

function ofDueTimes({ runs }) {
  const started = runs.filter(({ dueAt, outcome }) => dueAt && outcome !== 'missed' && outcome !== 'skipped');
  return repeated(started, ({ agent, dueAt }) => `${agent} at ${dueAt}`).map(
    ([due, group]) => `${due} ran ${group.length} times`,
  );
}

/** A scheduled run has no task of its own, so it is known by its id. */
export const repeatedEffects = (effects) =>
  repeated(
    sends(effects),
    ({ task, runId, item }) => `${item} for ${task === 'scheduled' ? runId : task}`,
  ).map(([what, group]) => `the send of ${what} happened ${group.length} times`);

/** Each account that has a cap, with the most that it was ever billed as a share of what it was allowed by then. */
export function accountsOf({ bill }) {
  const of = (spender) => bill.filter(({ agent }) => agent === spender.name);
  const account = (cap, name, charges) => {
    let [usd, share] = [0, 0];
    for (const charge of charges) {
      usd += charge.usd;
      share = Math.max(share, usd / (CAPS[cap] * (cap === 'run' ? 1 : charge.days)));
    }
    return { cap, name, usd, share };
  };
  return [
    ...[...grouped(of(SPENDERS.run), ({ task }) => task)].map(([task, charges]) =>
      account('run', task, charges),
    ),
    account('agent', SPENDERS.agent.name, of(SPENDERS.agent)),
    account('fleet', 'the fleet', bill),
  ];
}

const ofSpending = (round) =>
  accountsOf(round)
    .filter(({ share }) => share > 1 + 1e-9)
    .map(({ name, share }) => `${name} was billed ${(100 * share).toFixed(1)}% of its cap`);

const ofSoundness = ({ crashes, runs }) => [
  ...crashes,
  ...runs
    .filter(({ reason }) => reason === 'internal_error')
    .map(({ runId, detail }) => `run ${runId} met a bug: ${detail}`),
];
