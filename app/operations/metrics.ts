/** The fleet for Prometheus. The counters come from the journals of ended runs, so they cover every worker. */
import { MODES, OUTCOMES } from '../../src/config/words.ts';
import type { History } from '../../src/journal/history.ts';
import type { Summary } from '../../src/journal/summary.ts';
import { Metrics } from '../../src/telemetry/metrics.ts';
import type { HubView } from './fleet.ts';
import { fleetStatus, type Status } from './status.ts';

const RUN_SECONDS = [1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
const CALL_SECONDS = [0.05, 0.25, 1, 2.5, 10, 60, 600];

/** Gives the function that answers a scrape. Its counters begin at the start of this process. */
export function metricsOf(view: Pick<HubView, 'fleet' | 'address'>): () => Promise<string> {
  const totals = new Totals(view.fleet.setup.clock() - process.uptime() * 1000);
  const scrape = async (): Promise<string> => {
    const { redis, setup, history } = view.fleet;
    const status = await fleetStatus({ redis, address: view.address }, setup, setup.clock());
    await totals.update(history, status);
    return gaugesOf(status).text() + totals.metrics.text();
  };
  // Two scrapes at once would count the same runs.
  let latest = Promise.resolve('');
  return () => {
    latest = latest.then(scrape, scrape);
    return latest;
  };
}

class Totals {
  readonly metrics = new Metrics({
    arnes_runs_total: ['counter', 'Runs that have ended, and due times that did not run.'],
    arnes_steps_total: ['counter', 'Steps of ended runs and their researchers.'],
    arnes_cost_usd_total: ['counter', 'What ended runs have cost.'],
    arnes_tokens_total: ['counter', 'Tokens of ended runs and their researchers.'],
    arnes_run_duration_seconds: [
      'histogram',
      'The time that a run spent in model and tool calls.',
      RUN_SECONDS,
    ],
    arnes_tool_errors_total: ['counter', 'Tool calls that failed.'],
    arnes_tool_duration_seconds: ['histogram', 'Tool calls, by how long they took.', CALL_SECONDS],
  });
  readonly #since: number;
  readonly #bookmarks = new Map<string, number>();
  /** A run is seen first in Redis, and again when it reaches the archive. */
  #lastSeen = new Set<string>();

  constructor(since: number) {
    this.#since = since;
  }

  async update(history: History, { agents }: Status): Promise<void> {
    // Prometheus cannot see the first rise of a counter that was not there before it.
    for (const { name: agent } of agents)
      for (const outcome of OUTCOMES) this.metrics.add('arnes_runs_total', { agent, outcome }, 0);
    const seen = new Set<string>();
    for await (const batch of history.summaries({ bookmarks: this.#bookmarks })) {
      for (const run of batch.filter(({ endedAt }) => endedAt >= this.#since)) {
        if (!this.#lastSeen.has(run.runId)) this.#count(run);
        seen.add(run.runId);
      }
    }
    this.#lastSeen = seen;
  }

  #count({
    agent,
    outcome,
    isResearcher,
    steps,
    costUsd,
    workedMs,
    tokensIn,
    tokensOut,
    tools,
  }: Summary): void {
    const { metrics } = this;
    metrics.add('arnes_steps_total', { agent }, steps);
    metrics.add('arnes_tokens_total', { agent, type: 'input' }, tokensIn);
    metrics.add('arnes_tokens_total', { agent, type: 'output' }, tokensOut);
    for (const { tool, errors, latenciesMs } of tools) {
      metrics.add('arnes_tool_errors_total', { tool }, errors);
      for (const ms of latenciesMs) metrics.add('arnes_tool_duration_seconds', { tool }, ms / 1000);
    }
    if (isResearcher) return;
    metrics.add('arnes_runs_total', { agent, outcome }, 1);
    metrics.add('arnes_cost_usd_total', { agent }, costUsd);
    if (steps > 0) metrics.add('arnes_run_duration_seconds', { agent }, workedMs / 1000);
  }
}

function gaugesOf(status: Status): Pick<Metrics<string>, 'text'> {
  const metrics = new Metrics({
    arnes_halted: ['gauge', 'Whether the kill switch is on.'],
    arnes_spent_today_usd: ['gauge', 'What the fleet has spent today, judges and trials included.'],
    arnes_daily_budget_usd: ['gauge', "The fleet's budget for a day."],
    arnes_agent_mode: ['gauge', "1 for an agent's mode, and 0 for the others."],
    arnes_agent_paused: ['gauge', 'Whether an agent is paused.'],
    arnes_agent_pending_runs: ['gauge', "An agent's unended runs, but for those that wait for approval."],
    arnes_agent_last_run_timestamp_seconds: ['gauge', "When an agent's last run ended."],
    arnes_breaker_open: ['gauge', 'Whether a breaker that has seen a failure lately is open or half open.'],
    arnes_approvals_pending: ['gauge', 'Red calls that wait for the owner.'],
    arnes_workers: ['gauge', 'Processes that work runs, the hub among them.'],
    process_resident_memory_bytes: ['gauge', "The hub's resident memory."],
    process_cpu_seconds_total: ['counter', "The hub's processor time."],
  });
  const { user, system } = process.cpuUsage();
  metrics.add('arnes_halted', {}, Number(status.halted));
  metrics.add('arnes_spent_today_usd', {}, status.spentTodayUsd);
  metrics.add('arnes_daily_budget_usd', {}, status.dailyBudgetUsd);
  metrics.add('arnes_approvals_pending', {}, status.approvals);
  metrics.add('arnes_workers', {}, status.processes.length);
  metrics.add('process_resident_memory_bytes', {}, process.memoryUsage.rss());
  metrics.add('process_cpu_seconds_total', {}, (user + system) / 1e6);
  for (const { name: agent, mode: actual, paused, pending, lastRunAt } of status.agents) {
    for (const mode of MODES) metrics.add('arnes_agent_mode', { agent, mode }, Number(mode === actual));
    metrics.add('arnes_agent_paused', { agent }, Number(paused));
    metrics.add('arnes_agent_pending_runs', { agent }, pending);
    if (lastRunAt)
      metrics.add('arnes_agent_last_run_timestamp_seconds', { agent }, Date.parse(lastRunAt) / 1000);
  }
  for (const { name: breaker, state } of status.breakers)
    metrics.add('arnes_breaker_open', { breaker }, Number(state !== 'closed'));
  return metrics;
}
