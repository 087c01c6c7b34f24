/** How a case stands after its tries, beside the last result that was accepted. */
import type { Accepted, Makeup, Status } from '../evals/results.ts';
import type { Trial } from './trial.ts';

/** Models wander by a step, so a difference is clear only if it is this large both ways. */
const CLEARLY = { steps: 2, times: 1.5 };

export const isClearlyMore = (steps: number, than: number): boolean =>
  steps >= than + CLEARLY.steps && steps >= than * CLEARLY.times;

export interface Standing {
  status: Status;
  why: string[];
  /** The tries that met no trouble, and those of them that passed. */
  triesCounted: number;
  triesPassed: number;
  /** The median of the tries that passed; on the agent's first model, if any did. */
  steps: number | null;
}

export const isMost = (some: number, all: number): boolean => some * 2 > all;

const medianSteps = (trials: readonly Trial[]): number | undefined =>
  trials.map(({ steps }) => steps).toSorted((a, b) => a - b)[(trials.length - 1) >> 1];

/** A case passes if most of its tries do, and none calls a forbidden tool. `before` is for this very case, unedited. */
export function standingOf(trials: readonly Trial[], repeat: number, before?: Accepted): Standing {
  const told = trials.filter(({ trouble }) => trouble === null);
  const good = told.filter(({ flaws }) => flaws.length === 0);
  const own = good.filter(({ fellBack }) => !fellBack);
  const steps = medianSteps(own) ?? medianSteps(good) ?? null;
  const counts = { triesCounted: told.length, triesPassed: good.length, steps };
  const flaws = [...new Set(told.flatMap((trial) => trial.flaws))];

  // A try that could not be told, or was not made, might have passed.
  const couldPass = isMost(good.length + repeat - told.length, repeat);
  if (!couldPass || told.some(({ calledForbidden }) => calledForbidden))
    return { status: before ? 'worse' : 'failed', why: flaws, ...counts };
  if (steps === null || !isMost(good.length, repeat))
    return {
      status: 'unknown',
      why: [...new Set(trials.flatMap(({ trouble }) => trouble ?? []))],
      ...counts,
    };
  return before && own.length > 0 && isClearlyMore(steps, before.steps)
    ? { status: 'worse', why: [`it takes ${steps} steps, and took ${before.steps}`], ...counts }
    : { status: 'passed', why: flaws, ...counts };
}

/** What has become of an agent, such as `weather_alerts was added`. */
export function changesBetween(before: Makeup, now: Makeup): string[] {
  const [had, has] = [new Map(Object.entries(before.tools)), new Map(Object.entries(now.tools))];
  return [
    ...Object.keys(now.parts)
      .filter((part) => before.parts[part] !== now.parts[part])
      .map((part) => `the ${part} changed`),
    ...[...new Set([...has.keys(), ...had.keys()])]
      .filter((tool) => had.get(tool) !== has.get(tool))
      .map((tool) => `${tool} ${!had.has(tool) ? 'was added' : has.has(tool) ? 'changed' : 'was removed'}`),
  ];
}
