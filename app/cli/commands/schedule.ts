import type { Command } from 'commander';
import { formatDuration } from '../../../src/config/duration.ts';
import { parseInstant } from '../../../src/config/schedule.ts';
import { iso, localTime } from '../../../src/system/clock.ts';
import { UsageError } from '../../../src/system/errors.ts';
import { dueTimes, requireAgent } from '../../operations/agents.ts';
import { invocation, wholeNumber } from '../invocation.ts';
import { colours, table } from '../output/terminal.ts';
import { loadContained } from '../owners-code.ts';

export function define(command: Command): void {
  command
    .description("list an agent's next due times")
    .argument('<agent>')
    .option('--from <iso>', "after this time (default: now); with no offset, in the agent's zone")
    .option('--count <n>', 'how many', wholeNumber(10_000), 5)
    .action(async (name: string, options: { from?: string; count: number }) => {
      const { place, print } = invocation(command);
      const agent = requireAgent((await loadContained(place)).roster, name);
      const { timezone } = agent;
      const from = options.from === undefined ? place.clock() : parseInstant(options.from, timezone);
      if (from === undefined)
        throw new UsageError(`--from: "${options.from}" is not a time such as 2027-01-04T09:00:00Z`);

      const times = dueTimes(agent, from, options.count);
      print(times.map(iso), () => {
        const weekday = new Intl.DateTimeFormat('en', { weekday: 'short', timeZone: timezone });
        const rows = times.map((at) => [
          `${weekday.format(at)} ${localTime(at, timezone)}`,
          iso(at),
          formatDuration(at - from),
        ]);
        return rows.length > 0
          ? table(colours(process.stdout), [timezone, 'UTC', 'IN'], rows)
          : `${agent.name} has no due time left.`;
      });
    });
}
