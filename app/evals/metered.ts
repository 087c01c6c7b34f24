/** The money gate and the kill switch, for a model call that no run of the fleet makes: a judge's, or a trial's. */
import { agentFile } from '../../src/config/agent.ts';
import { MINUTE, SECOND } from '../../src/config/duration.ts';
import { hasStopFile, isHalted } from '../../src/governance/brakes.ts';
import { prepay, UNATTENDED_SHARE } from '../../src/journal/spending.ts';
import { costUsd, usageOf } from '../../src/models/cost.ts';
import type { Failure, Model } from '../../src/models/model.ts';
import { mostUsd } from '../../src/models/quote.ts';
import { tokensOf } from '../../src/models/tokens.ts';
import { stopwatch } from '../../src/system/clock.ts';
import { repeat } from '../../src/system/service.ts';
import { usd } from '../../src/system/text.ts';
import { pause } from '../../src/system/timing.ts';
import type { Fleet } from '../operations/fleet.ts';

interface Payer {
  fleet: Pick<Fleet, 'redis' | 'setup'>;
  agent: string;
}

const PATIENCE_MS = MINUTE;

const refusal = (detail: string): Failure => ({ ok: false, fault: 'credit', detail });

const HALTED = refusal('the fleet is halted; `arnes unhalt` lifts that');

/** A call that is refused fails with the fault `credit`. */
export const metered = (model: Model, payer: Payer): Model => ({
  ...model,
  async complete(request, signal, onText) {
    const { redis, setup } = payer.fleet;
    const isStopped = async (): Promise<boolean> => hasStopFile(setup.home) || isHalted(redis);
    if (await isStopped()) return HALTED;
    const paid = await pay(mostUsd(request, model), payer, signal);
    if ('fault' in paid) return paid;

    const halt = new AbortController();
    const watch = repeat(
      SECOND / 2,
      async () => (await isStopped()) && halt.abort(),
      () => {},
      0,
    );
    try {
      const elapsed = stopwatch();
      const attempt = await model.complete(request, AbortSignal.any([signal, halt.signal]), onText);
      const usage = usageOf(attempt, {
        estimate: tokensOf(JSON.stringify(request)),
        maxOutput: request.maxOutput ?? model.maxOutput,
        latencyMs: elapsed(),
      });
      await paid.settle(costUsd(usage, model.price));
      return attempt;
    } catch (error) {
      if (halt.signal.aborted && !signal.aborted) return HALTED;
      throw error;
    } finally {
      await watch.stop();
    }
  },
});

async function pay(
  most: number,
  { fleet: { redis, setup }, agent }: Payer,
  signal: AbortSignal,
): Promise<Failure | { settle(usd: number): Promise<unknown> }> {
  if (most === 0) return { settle: async () => {} };
  const { settings, roster, clock } = setup;
  const found = roster.find(agent);
  const budgets = {
    timezone: settings.timezone,
    fleetUsd: settings.budget.dailyUsd * UNATTENDED_SHARE,
    agentUsd: typeof found === 'string' ? undefined : found.limits.dailyUsd,
  };
  for (const waited = stopwatch(); ; await pause(SECOND / 4, signal)) {
    signal.throwIfAborted();
    const paid = await prepay(redis, { agent, usd: most, now: clock() }, budgets);
    if (typeof paid !== 'string') return paid;
    if (paid === 'for_now' && waited() < PATIENCE_MS) continue;
    const [whose, raise] =
      paid === 'agent'
        ? ["agent's", `limits.dailyUsd in ${agentFile(agent)}`]
        : ["fleet's", 'budget.dailyUsd in arnes.yaml'];
    return refusal(
      `the ${whose} budget for today cannot cover a call that could cost ${usd(most)}; raise ${raise}`,
    );
  }
}
