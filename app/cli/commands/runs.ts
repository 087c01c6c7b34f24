import type { Command } from 'commander';
import type { Run } from '../../../src/journal/run.ts';
import { localTime } from '../../../src/system/clock.ts';
import { shortId, usd } from '../../../src/system/text.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { type Colours, colours, printable, table, toned } from '../output/terminal.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description('list runs, newest first')
    .option('--agent <name>', 'only those of this agent')
    .option('--limit <n>', 'how many', wholeNumber(1_000_000), 20)
    .action(({ agent, limit }: { agent?: string; limit: number }) => {
      const { place, print } = invocation(command);
      return withStore(place, async ({ history, timezone }) => {
        const runs = await history.newest(limit, agent?.normalize());
        const none = agent === undefined ? 'No runs yet.' : `No runs of "${printable(agent)}".`;
        print(runs, () => (runs.length > 0 ? runsTable(runs, timezone, colours(process.stdout)) : none));
      });
    });
}

function runsTable(runs: Run[], timezone: string, c: Colours): string {
  const rows = runs.map((run) => [
    shortId(run.runId),
    c.dim(localTime(Date.parse(run.admittedAt), timezone).slice(5, 16)),
    run.agent,
    run.route,
    toned(c, run.outcome ?? run.state),
    String(run.steps).padStart(5),
    usd(run.costUsd),
    ((run.outcome === 'done' && run.output) || run.detail) ?? '',
  ]);
  return table(c, ['RUN', 'WHEN', 'AGENT', 'ROUTE', 'OUTCOME', 'STEPS', 'COST', 'RESULT'], rows);
}
