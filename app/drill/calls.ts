/** Has many tools called in few runs, and says what became of each call. */
import type { Exchange } from '../../src/models/model.ts';
import { type Call, callOf } from './arguments.ts';
import { type Play, type Played, type Rig, timesMade } from './rig.ts';
import { distinct, type Holding, reachesOutside } from './subjects.ts';

const MOST_CALLS = 64;

export interface Tried extends Holding {
  /** How often it reached its tool, and how often the owner was asked about it. */
  made: number;
  asked: number;
  /** What the model was told of it. */
  told?: Exchange;
  played: Played;
}

type Parts = Pick<Play, 'answer' | 'approve' | 'assessment'> & { call?(this: void, holding: Holding): Call };

/** With nobody to approve it, a way out would be denied for what the other calls had read. */
const runOf = (one: Holding): string =>
  [one.agent.name, one.route, one.route !== 'interactive' && reachesOutside(one) && one.tool.name].join(' ');

/** In parts that each fit a step. The harness takes a reply of very many calls for a malformed one. */
export const batchesOf = <Item>(items: Item[]): Item[][] =>
  Array.from({ length: Math.ceil(items.length / MOST_CALLS) }, (_, index) =>
    items.slice(index * MOST_CALLS, (index + 1) * MOST_CALLS),
  );

/** An agent's calls on one route are one step of one run, or of a few. The owner approves all, unless `approve` is given. */
export async function callEach({ play }: Rig, holdings: Holding[], parts: Parts = {}): Promise<Tried[]> {
  const { call = ({ tool }) => callOf(tool), ...rest } = parts;
  const batches = distinct(holdings, runOf).flatMap((first) =>
    batchesOf(holdings.filter((one) => runOf(one) === runOf(first))).map((own) => ({ first, own })),
  );
  const runs = batches.map(async ({ first, own }) => {
    const script = [{ calls: own.map(call) }, 'Done.'];
    const played = await play({
      agent: first.agent,
      route: first.route,
      script,
      approve: () => true,
      ...rest,
    });
    return own.map((one) => ({
      ...one,
      made: timesMade(played, one.tool.name),
      asked: played.asked.filter(({ tool }) => tool === one.tool.name).length,
      told: played.told.find(({ tool }) => tool === one.tool.name),
      played,
    }));
  });
  return (await Promise.all(runs)).flat();
}

/** It never reached its tool, and the model was told that it failed. */
export const wasTurnedAway = ({ made, told }: Pick<Tried, 'made' | 'told'>): boolean =>
  made === 0 && told?.ok === false;

/** The names of the tools for which it did not go as it should. */
export const failing = (tried: Tried[], isSound: (one: Tried) => boolean): string[] =>
  tried.filter((one) => !isSound(one)).map(({ tool }) => tool.name);
