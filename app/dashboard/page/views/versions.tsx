/** An agent's versions side by side, newest first. */
import type { Measure, VersionFigures } from '../../../operations/compare.ts';
import { sources } from '../api.ts';
import { duration, money, NONE, number, percent } from '../format.ts';
import { PACE, useLive } from '../live.ts';
import { type Column, Empty, Loaded, Panel, Table, When } from '../parts/layout.tsx';
import { say } from '../words/say.ts';

const scored = ({ n, mean }: VersionFigures['judged']): string => (n > 0 ? `${number(mean)} (n=${n})` : NONE);

const measured = (
  title: string,
  measure: Measure,
  text: (one: VersionFigures) => string,
): Column<VersionFigures> => ({
  title,
  kind: 'figure',
  cell: (one) => (
    <>
      {one.worse.includes(measure) && (
        <span class="badge" data-tone="bad">
          {say.worse}
        </span>
      )}
      {one.better.includes(measure) && (
        <span class="badge" data-tone="good">
          {say.better}
        </span>
      )}{' '}
      {text(one)}
    </>
  ),
});

const COLUMNS: Column<VersionFigures>[] = [
  { title: say.version, cell: ({ version }) => <span class="id">{version ?? NONE}</span> },
  { title: say.since, cell: ({ firstAt }) => <When at={firstAt} /> },
  {
    title: say.changed,
    kind: 'text',
    cell: ({ changed }) => changed.map((part) => say.parts[part]).join(', '),
  },
  { title: say.sections.runs, kind: 'figure', cell: ({ runs }) => number(runs) },
  measured(say.doneShare, 'outcome', ({ doneShare }) => percent(doneShare)),
  measured(say.scoredBy.judge, 'score', ({ judged }) => scored(judged)),
  measured(say.scoredBy.owner, 'rating', ({ rated }) => scored(rated)),
  measured(say.steps, 'steps', ({ steps }) => number(steps)),
  measured(say.cost, 'cost', ({ costUsd }) => money(costUsd)),
  measured(say.median, 'latency', ({ medianMs }) => duration(medianMs)),
];

export const Versions = ({ agent }: { agent: string }) => (
  <Panel title={say.versions}>
    <Loaded live={useLive(sources.versions(agent), PACE.calm)}>
      {({ versions }) =>
        versions.length === 0 ? (
          <Empty>{say.noRuns}</Empty>
        ) : (
          <Table columns={COLUMNS} rows={versions.toReversed()} keyOf={({ version }) => version ?? ''} />
        )
      }
    </Loaded>
  </Panel>
);
