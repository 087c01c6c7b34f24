/** The one gate that every model call passes. It reserves the most that the call can cost, or says why it cannot. */
import { agentFile } from '../src/config/agent.ts';
import { MINUTE, SECOND } from '../src/config/duration.ts';
import type { Seat } from '../src/context/window.ts';
import type { Verdict } from '../src/journal/events.ts';
import { type Budgets, UNATTENDED_SHARE } from '../src/journal/spending.ts';
import type { ModelRequest } from '../src/models/model.ts';
import { quote } from '../src/models/quote.ts';
import { stopwatch } from '../src/system/clock.ts';
import { usd } from '../src/system/text.ts';
import type { Move } from './next-move.ts';
import type { RunScope } from './scope.ts';

const PATIENCE_MS = 5 * MINUTE;

export interface Short {
  verdict: Verdict;
  /** Only the reservations of other runs are in the way, so waiting may help. */
  forNow: boolean;
}

const short = (detail: string, cause?: string, forNow = false): Short => ({
  verdict: { outcome: 'partial', reason: 'budget', detail, cause },
  forNow,
});

/** Gives the room that the reply may have, once the money for it is set aside. */
export async function passGate(
  scope: RunScope,
  { name, model, request }: Seat & { request: ModelRequest },
): Promise<Short | { maxOutput: number }> {
  const {
    lease: { run },
    toolbox,
    budget,
  } = scope;
  const agent = toolbox.findAgent(run.admitted.agent);
  const agentUsd = typeof agent === 'string' ? run.prepared?.limits.dailyUsd : agent.limits.dailyUsd;
  const fleetUsd = budget.dailyUsd * (run.admitted.route === 'interactive' ? 1 : UNATTENDED_SHARE);
  const { usd: most, maxOutput } = quote(request, {
    name,
    model,
    run,
    dailyUsd: Math.min(fleetUsd, agentUsd ?? fleetUsd, scope.purse?.shareUsd ?? fleetUsd),
  });
  const budgets = { timezone: budget.timezone, fleetUsd, agentUsd };
  return (most > 0 ? await reserve(scope, { model: name, usd: most }, budgets) : undefined) ?? { maxOutput };
}

async function reserve(
  { lease, budget, purse }: RunScope,
  call: { model: string; usd: number },
  budgets: Budgets,
): Promise<Short | undefined> {
  const { admitted, prepared, costUsd } = lease.run;
  const file = agentFile(admitted.agent);
  const next = `the next model call, which could cost ${usd(call.usd)}`;

  // Only the holder of the lease spends for a run, so its own limit needs no script.
  const runUsd = prepared?.limits.usd ?? 0;
  if (costUsd + call.usd > runUsd)
    return short(
      `the run has spent ${usd(costUsd)} of its $${runUsd}, too much for ${next}; raise limits.usd in ${file}`,
    );

  const raise = 'raise budget.dailyUsd in arnes.yaml';
  const setAside = () => lease.reserve(call, budgets);
  switch (await (purse ? purse.hold(lease, call.usd, setAside) : setAside())) {
    case 'spent':
      return short(`what its run has left for research cannot cover ${next}; raise limits.usd in ${file}`);
    case 'agent':
      return short(
        `the agent's $${budgets.agentUsd} for today cannot cover ${next}; raise limits.dailyUsd in ${file}`,
      );
    case 'fleet': {
      const kept =
        admitted.route === 'interactive' ? '' : ", less the tenth that is kept for the owner's own runs,";
      return short(
        `the fleet's $${budget.dailyUsd} for today${kept} cannot cover ${next}; ${raise}`,
        'budget',
      );
    }
    case 'for_now':
      return short(
        `calls in flight have reserved the money for ${next}; ${raise}, or limits.dailyUsd in ${file}`,
        'budget',
        true,
      );
    case undefined:
      return undefined;
  }
}

/** One run's wait for the reservations of others to be settled. */
export class FundsWait {
  readonly #random: () => number;
  #waited?: () => number;

  constructor(random: () => number) {
    this.#random = random;
  }

  /** The move that an attempt to reserve calls for. */
  after(found: Short | undefined): Move | undefined {
    this.#waited = found && (this.#waited ?? stopwatch());
    if (!found) return undefined;
    const waitedMs = this.#waited?.() ?? 0;
    if (!found.forNow || waitedMs >= PATIENCE_MS) return { to: 'end', verdict: found.verdict };
    return { to: 'wait', waitMs: Math.min(SECOND, 25 + waitedMs / 4) * (0.5 + this.#random()) };
  }
}
