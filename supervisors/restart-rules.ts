/** A supervisor's decisions, as in Erlang/OTP, with one addition: it backs off, since a restart may cost money. */

/** Which exits bring a restart: all, only a crash, or none. */
export type Restart = 'permanent' | 'transient' | 'temporary';

/** Who restarts with a child: nobody, all the others, or those that started after it. */
export type Strategy = 'one_for_one' | 'one_for_all' | 'rest_for_one';

export interface Policy {
  strategy: Strategy;
  /** More restarts than this, within that time, and the supervisor gives up and crashes in its turn. */
  intensity: { restarts: number; withinMs: number };
  backoff: { firstMs: number; maxMs: number };
}

export const needsRestart = (restart: Restart, crashed: boolean): boolean =>
  restart === 'permanent' || (restart === 'transient' && crashed);

/** The children that go down with `child`, itself included, in the order in which they start. */
export function affected<Child>(strategy: Strategy, children: readonly Child[], child: Child): Child[] {
  if (strategy === 'one_for_one') return [child];
  return children.slice(strategy === 'one_for_all' ? 0 : children.indexOf(child));
}

/** The restarts that still count, with one more now; undefined if that is too many. */
export function countRestart(
  { intensity }: Policy,
  restarts: readonly number[],
  now: number,
): number[] | undefined {
  const recent = [...restarts.filter((at) => now - at < intensity.withinMs), now];
  return recent.length > intensity.restarts ? undefined : recent;
}

/** A child that stays up for this long has recovered, and its next crash is a first one again. */
export const STEADY_MS = 5000;

export const restartDelayMs = ({ backoff }: Policy, crashesInARow: number): number =>
  Math.min(backoff.maxMs, backoff.firstMs * 2 ** (crashesInARow - 1));
