/** Cost, outcomes and latency over time, errors by tool, and cost by agent. */
import { useState } from 'preact/hooks';
import { OUTCOMES } from '../../../../src/config/words.ts';
import { sum } from '../../../../src/system/numbers.ts';
import type { Charts, Period } from '../../../operations/charts.ts';
import { to } from '../address.ts';
import { sources } from '../api.ts';
import { clockTime, duration, money, number, shortDate } from '../format.ts';
import { PACE, useLive } from '../live.ts';
import { TONES } from '../parts/badge.tsx';
import { Bar, Chart } from '../parts/chart.tsx';
import { type Column, Empty, Fold, Heading, Loaded, Panel, Table } from '../parts/layout.tsx';
import { Quoted } from '../parts/text.tsx';
import { say } from '../words/say.ts';

const SPANS = [1, 7, 30];
const DEAREST_AGENTS = 10;

export function ChartsView({ agent }: { agent?: string }) {
  const [days, setDays] = useState(7);
  const live = useLive(sources.charts(days, agent), PACE.calm);
  return (
    <>
      <Heading title={agent ? <a href={to.agent(agent)}>{agent}</a> : say.sections.charts}>
        <fieldset class="choices" aria-label={say.span}>
          {SPANS.map((span) => (
            <label key={span}>
              <input type="radio" name="days" checked={days === span} onChange={() => setDays(span)} />
              {say.days(span)}
            </label>
          ))}
        </fieldset>
      </Heading>
      <Loaded live={live}>
        {(charts) =>
          charts.agents.length === 0 ? (
            <Empty>{say.noRunsThen}</Empty>
          ) : (
            <>
              <OverTime charts={charts} />
              <div class="columns even">
                <Tools tools={charts.tools} />
                {agent === undefined && <Dearest agents={charts.agents.slice(0, DEAREST_AGENTS)} />}
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}

function OverTime({ charts: { unit, periods } }: { charts: Charts }) {
  const labelOf = ({ at }: Period): string => (unit === 'hour' ? clockTime(at) : shortDate(at));
  const labels = periods.map(labelOf);
  const seen = OUTCOMES.filter((outcome) => periods.some(({ outcomes }) => outcomes[outcome]));
  const costs = periods.map(({ costUsd }) => costUsd);
  const outcomes = seen.map((outcome) => ({
    name: say.words[outcome],
    // Elsewhere a missed run shares the colour of a partial one.
    tone: outcome === 'missed' ? 'busy' : outcome === 'skipped' ? 'pale' : TONES[outcome],
    values: periods.map((period) => period.outcomes[outcome] ?? 0),
  }));
  const latencies = [
    { name: 'p95', tone: 'pale', values: periods.map(({ p95Ms }) => p95Ms) },
    { name: say.median, tone: 'busy', values: periods.map(({ medianMs }) => medianMs) },
  ];
  const columns: Column<Period>[] = [
    { title: say.when, cell: labelOf },
    { title: say.cost, kind: 'figure', cell: ({ costUsd }) => money(costUsd) },
    ...seen.map(
      (outcome): Column<Period> => ({
        title: say.words[outcome],
        kind: 'figure',
        cell: (period) => number(period.outcomes[outcome] ?? 0),
      }),
    ),
    { title: say.median, kind: 'figure', cell: ({ medianMs }) => duration(medianMs) },
    { title: 'p95', kind: 'figure', cell: ({ p95Ms }) => duration(p95Ms) },
  ];
  return (
    <>
      <div class="charts">
        <Panel title={`${say.cost} · ${money(sum(costs))}`}>
          <Chart
            title={say.cost}
            labels={labels}
            series={[{ name: say.cost, tone: 'busy', values: costs }]}
            format={money}
          />
        </Panel>
        <Panel title={`${say.outcomes} · ${number(sum(periods.map(({ runs }) => runs)))}`}>
          <Chart title={say.outcomes} labels={labels} series={outcomes} format={number} />
        </Panel>
        <Panel title={say.latency}>
          <Chart title={say.latency} labels={labels} series={latencies} format={duration} overlaps />
        </Panel>
      </div>
      <div class="panel">
        <Fold summary={say.asTable}>
          <Table columns={columns} rows={periods.toReversed()} keyOf={({ at }) => at} />
        </Fold>
      </div>
    </>
  );
}

function Tools({ tools }: Pick<Charts, 'tools'>) {
  const most = Math.max(1, ...tools.map(({ calls }) => calls));
  const columns: Column<Charts['tools'][number]>[] = [
    {
      title: say.tool,
      kind: 'text',
      cell: ({ tool, calls, errors }) => (
        <>
          <code>
            <Quoted text={tool} />
          </code>
          <Bar whole={calls / most} part={errors / most} />
        </>
      ),
    },
    {
      title: say.errors,
      kind: 'figure',
      cell: ({ errors }) => <span data-tone={errors > 0 ? 'bad' : undefined}>{number(errors)}</span>,
    },
    { title: say.calls, kind: 'figure', cell: ({ calls }) => number(calls) },
    { title: say.median, kind: 'figure', cell: ({ medianMs }) => duration(medianMs) },
  ];
  return (
    <Panel title={say.errorsByTool}>
      {tools.length > 0 ? (
        <Table columns={columns} rows={tools} keyOf={({ tool }) => tool} />
      ) : (
        <Empty>{say.noCalls}</Empty>
      )}
    </Panel>
  );
}

function Dearest({ agents }: Pick<Charts, 'agents'>) {
  const most = agents[0]?.costUsd || 1;
  const columns: Column<Charts['agents'][number]>[] = [
    {
      title: say.agent,
      kind: 'text',
      cell: ({ agent, costUsd }) => (
        <>
          <a href={to.agent(agent)}>{agent}</a>
          <Bar whole={costUsd / most} />
        </>
      ),
    },
    { title: say.sections.runs, kind: 'figure', cell: ({ runs }) => number(runs) },
    { title: say.cost, kind: 'figure', cell: ({ costUsd }) => money(costUsd) },
  ];
  return (
    <Panel title={say.dearest}>
      <Table columns={columns} rows={agents} keyOf={({ agent }) => agent} />
    </Panel>
  );
}
