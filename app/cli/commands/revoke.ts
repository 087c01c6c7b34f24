import type { Command } from 'commander';
import { grantCommand } from '../../../src/governance/revocations.ts';
import { revokeTool } from '../../operations/revocations.ts';
import { invocation } from '../invocation.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('take a tool away from its next call on, also in runs under way')
    .argument('<tool>')
    .option('--agent <name>', 'from this agent alone')
    .action((tool: string, { agent }: { agent?: string }) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const revocation = await revokeTool(fleet, { tool, agent });
        print(
          { tool, agent: revocation.agent ?? null, revoked: true },
          () =>
            `${tool} is revoked from ${revocation.agent ?? 'every agent'}. \`${grantCommand(revocation)}\` gives it back.`,
        );
      });
    });
}
