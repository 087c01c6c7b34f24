import { useRef, useState } from 'preact/hooks';
import type { Run } from '../../../../src/journal/run.ts';
import { oneLine, shortId } from '../../../../src/system/text.ts';
import { to } from '../address.ts';
import { sources } from '../api.ts';
import { money, timeTaken } from '../format.ts';
import { PACE, useLive } from '../live.ts';
import { useSteady } from '../steady.ts';
import { say } from '../words/say.ts';
import { Button } from './action.tsx';
import { Badge } from './badge.tsx';
import { type Column, Empty, Loaded, Table, When } from './layout.tsx';
import { Quoted } from './text.tsx';

/** As many as the hub gives at once. */
const MOST_RUNS = 1000;

const idOf = ({ runId }: Run): string => runId;

const AGENT: Column<Run> = { title: say.agent, cell: ({ agent }) => <a href={to.agent(agent)}>{agent}</a> };

const COLUMNS: Column<Run>[] = [
  {
    title: say.run,
    cell: ({ runId }) => (
      <a class="id" href={to.run(runId)}>
        {shortId(runId)}
      </a>
    ),
  },
  AGENT,
  { title: say.outcome, cell: ({ outcome, state }) => <Badge word={outcome ?? state} /> },
  { title: say.when, cell: ({ admittedAt }) => <When at={admittedAt} /> },
  {
    title: say.result,
    kind: 'text',
    cell: ({ outcome, output, detail }) => (
      <Quoted text={oneLine(((outcome === 'done' && output) || detail) ?? '', 200)} />
    ),
  },
  { title: say.steps, kind: 'figure', cell: ({ steps }) => steps },
  { title: say.cost, kind: 'figure', cell: ({ costUsd }) => money(costUsd) },
  { title: say.took, kind: 'figure', cell: timeTaken },
];

/** The newest runs of the fleet, or of one agent. */
export function RunList({ agent, first }: { agent?: string; first: number }) {
  const [limit, setLimit] = useState(first);
  const live = useLive(sources.runs(limit, agent), PACE.easy);
  const columns = COLUMNS.filter((column) => agent === undefined || column !== AGENT);
  return (
    <Loaded live={live}>
      {(runs) => (
        <>
          {runs.length > 0 ? <Rows runs={runs} columns={columns} /> : <Empty>{say.noRuns}</Empty>}
          {runs.length >= first && limit < MOST_RUNS && (
            <Button
              label={say.olderRuns}
              isIdle={runs.length < limit}
              onPress={() => setLimit(Math.min(MOST_RUNS, limit * 3))}
            />
          )}
        </>
      )}
    </Loaded>
  );
}

function Rows({ runs, columns }: { runs: Run[]; columns: Column<Run>[] }) {
  const area = useRef<HTMLDivElement>(null);
  return (
    <div ref={area}>
      <Table columns={columns} rows={useSteady(runs, idOf, area)} keyOf={idOf} />
    </div>
  );
}
