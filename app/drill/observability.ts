/** Observability: readable traces; metrics; and, from the owner's real history, runs scored and versions compared. */
import { isDeepStrictEqual } from 'node:util';
import { type Agent, agentFile } from '../../src/config/agent.ts';
import { Archive } from '../../src/journal/archive.ts';
import { History } from '../../src/journal/history.ts';
import { keys } from '../../src/store/keys.ts';
import { sum } from '../../src/system/numbers.ts';
import { count, usd } from '../../src/system/text.ts';
import { compare, EVIDENCE } from '../operations/compare.ts';
import { metricsOf } from '../operations/metrics.ts';
import { traceRun } from '../operations/trace.ts';
import { callOf } from './arguments.ts';
import { type Finding, finding, listed, unmet } from './finding.ts';
import { type Played, type Rig, withRig } from './rig.ts';
import { readerAmong, type Subjects } from './subjects.ts';

const REASON = 'I look it up, since the drill asks for it.';
const RESULT = 'Here is what the drill wanted.';

export const drillObservability = (subjects: Subjects): Promise<Finding[]> =>
  withRig(subjects.setup, { models: (model) => ({ ...model, window: undefined }) }, async (rig) => {
    const { agent = subjects.agents[0], route, tool } = readerAmong(subjects.holdings) ?? {};
    const steps = tool ? [{ text: REASON, calls: [callOf(tool)] }] : [];
    const played = await rig.play({ agent, route, script: [...steps, REASON], answer: () => RESULT });
    const [traced, measured] = [await tracing(rig, played), await metrics(rig, agent, played)];
    // The owner's history is read from their files alone. Once the drill's run is out of it, this store adds nothing.
    await rig.fleet.redis.del(keys.ended, keys.lingering);
    const history = new History(rig.fleet.redis, new Archive(subjects.setup.home.runs));
    return [traced, measured, ...(await realTraffic(history, subjects))];
  });

async function tracing({ fleet }: Rig, { run, received, made }: Played): Promise<Finding> {
  const { steps, run: summary } = await traceRun(fleet.history, run.runId);
  const calls = steps.flatMap((step) => step.calls).map(({ tool, args, result }) => [tool, args, result]);
  const charged = sum(received.map((one) => one.usd));
  return finding(1, {
    culprits: unmet({
      "the model's reasons": steps.length > 0 && steps.every(({ reason }) => reason === REASON),
      'the calls and their results': isDeepStrictEqual(
        calls,
        made.map(({ tool, args }) => [tool, args, RESULT]),
      ),
      'the tokens': isDeepStrictEqual(
        steps.map(({ tokensIn }) => tokensIn),
        received.map(({ tokens }) => tokens),
      ),
      'the cost': Math.abs(summary.costUsd - charged) < 1e-9,
    }),
    held: `A run's trace matched what its model and tools saw: ${count(steps.length, 'step')} with reasons, ${count(calls.length, 'call')}, the tokens, and ${usd(charged)}.`,
    failed: "A run's trace does not match what happened, in",
  });
}

async function metrics(rig: Rig, agent: Agent, { received }: Played): Promise<Finding> {
  const samples = (await metricsOf(rig)()).split('\n').filter((line) => /^\w/.test(line));
  const total = (name: string, label: string): number =>
    sum(
      samples
        .filter((line) => line.startsWith(`${name}{`) && line.includes(label))
        .map((line) => Number(line.split(' ').at(-1))),
    );
  const tokens = sum(received.map((one) => one.tokens));
  return finding(2, {
    culprits: unmet({
      arnes_runs_total: total('arnes_runs_total', `agent="${agent.name}"`) === 1,
      arnes_tokens_total: total('arnes_tokens_total', 'type="input"') === tokens,
    }),
    held: `The metrics, ${count(samples.length, 'sample')} for Prometheus, counted that run and its ${count(tokens, 'input token')}.`,
    failed: 'These metrics missed a run',
  });
}

async function realTraffic(history: History, { agents }: Subjects): Promise<Finding[]> {
  const records = [];
  for (const { name } of agents) {
    const { versions } = await compare(history, name);
    records.push({
      name,
      runs: sum(versions.map(({ runs }) => runs)),
      scores: sum(versions.map(({ judged, rated }) => judged.n + rated.n)),
      versions: versions.filter(({ version, runs }) => version !== null && runs >= EVIDENCE.runs).length,
    });
  }
  const [runs, scores] = [sum(records.map((one) => one.runs)), sum(records.map((one) => one.scores))];
  const compared = records.filter(({ versions }) => versions >= 2);
  const busiest = records.toSorted((a, b) => b.runs - a.runs)[0]?.name ?? '';
  const enough = `two versions with ${EVIDENCE.runs} runs each`;
  const isJudged = agents.some(({ judge }) => judge);
  const judging = isJudged
    ? 'Let the fleet run until its judge has scored a run'
    : `Add \`judge: true\` to ${agentFile(busiest)}`;
  return [
    scores > 0
      ? {
          level: 3,
          holds: true,
          saw: `Your history has ${count(runs, 'real run')}, with ${count(scores, 'score')}.`,
        }
      : {
          level: 3,
          holds: false,
          saw: `This needs real traffic. Your history has ${count(runs, 'real run')}, and none is scored.`,
          next: `${judging}, or rate one with \`arnes rate\`.`,
        },
    compared.length > 0
      ? {
          level: 3,
          holds: true,
          saw: `Versions can be compared: ${listed(compared.map(({ name, versions }) => `${versions} of ${name}`))}.`,
        }
      : {
          level: 3,
          holds: false,
          saw: `No agent has ${enough} to compare.`,
          next: `After you next change an agent, let it run, and see \`arnes compare ${busiest}\`.`,
        },
  ];
}
