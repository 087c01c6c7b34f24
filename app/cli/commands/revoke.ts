import type { Command } from 'commander';
import { grantCommand, type Revocation } from '../../../src/governance/revocations.ts';
import { revokeTool, revokeUnchecked } from '../../operations/revocations.ts';
import { invocation } from '../invocation.ts';
import { withFleet } from '../with-fleet.ts';
import { despiteBadSettings } from '../with-store.ts';

export function define(command: Command): void {
  command
    .description('take a tool away from its next call on, also in runs under way')
    .argument('<tool>')
    .option('--agent <name>', 'from this agent alone')
    .action((tool: string, { agent }: { agent?: string }) => {
      const { place, print } = invocation(command);
      const report = (revocation: Revocation): void =>
        print(
          { tool, agent: revocation.agent ?? null, revoked: true },
          () =>
            `${tool} is revoked from ${revocation.agent ?? 'every agent'}. \`${grantCommand(revocation)}\` gives it back.`,
        );
      return withFleet(place, async (fleet) => report(await revokeTool(fleet, { tool, agent }))).catch(
        despiteBadSettings(place, async ({ redis }) =>
          report(await revokeUnchecked(redis, { tool, agent }, place.clock())),
        ),
      );
    });
}
