import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { agentFile } from '../../../src/config/agent.ts';
import { UsageError } from '../../../src/system/errors.ts';
import { shorten } from '../../../src/system/text.ts';
import { compare } from '../../operations/compare.ts';
import { invocation } from '../invocation.ts';
import { comparisonText } from '../output/comparison-text.ts';
import { colours } from '../output/terminal.ts';
import { withStore } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description("set an agent's versions side by side: outcome, score, steps, cost and latency")
    .argument('<agent>')
    .action((typed: string) => {
      const { place, print } = invocation(command);
      const agent = typed.normalize();
      return withStore(place, async ({ history, timezone }) => {
        const comparison = await compare(history, agent);
        if (comparison.versions.length === 0 && !existsSync(join(place.home.root, agentFile(agent))))
          throw new UsageError(
            `No agent or run has the name "${shorten(agent, 80)}"; \`arnes status\` lists the agents.`,
          );
        print(comparison, () => comparisonText(comparison, timezone, colours(process.stdout)));
      });
    });
}
