/** The part of a run's budget that its researchers share. They all work in their parent's process, so it needs no script. */
import type { Lease } from '../src/journal/lease.ts';
import { sum } from '../src/system/numbers.ts';

/** Of what the run had left when it called on them. The rest is for its own answer. */
const SHARE = 0.8;

export class Purse {
  readonly limitUsd: number;
  readonly #parent: Lease;
  readonly #spentBeforeUsd: number;
  /** Each researcher, with what it is about to reserve. */
  readonly #researchers = new Map<Lease, number>();

  constructor(parent: Lease) {
    this.#parent = parent;
    this.#spentBeforeUsd = parent.run.costUsd;
    this.limitUsd = Math.max(0, (parent.run.prepared?.limits.usd ?? 0) - parent.run.costUsd) * SHARE;
  }

  /** What each may count on, if all spend alike. */
  get shareUsd(): number {
    return this.limitUsd / Math.max(1, this.#atWork().length);
  }

  join(researcher: Lease): void {
    this.#researchers.set(researcher, 0);
  }

  /** The money is held from now on, so two researchers cannot both be promised it while Redis answers. */
  async hold<Result>(
    researcher: Lease,
    usd: number,
    reserve: () => Promise<Result>,
  ): Promise<Result | 'spent' | 'for_now'> {
    const atWork = this.#atWork();
    const spent =
      this.#parent.run.costUsd - this.#spentBeforeUsd + sum(atWork.map(([{ run }]) => run.costUsd));
    if (spent + usd > this.limitUsd) return 'spent';
    if (spent + usd + sum(atWork.map(([{ run }, held]) => Math.max(held, run.reservedUsd))) > this.limitUsd)
      return 'for_now';
    this.#researchers.set(researcher, usd);
    return reserve().finally(() => this.#researchers.set(researcher, 0));
  }

  /** The cost of the others is in the parent's by now. */
  #atWork(): [Lease, number][] {
    return [...this.#researchers].filter(([{ run }]) => !this.#parent.run.researchers.get(run.runId));
  }
}
