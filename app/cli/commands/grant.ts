import type { Command } from 'commander';
import { grantTool } from '../../operations/revocations.ts';
import { invocation } from '../invocation.ts';
import { withFleet } from '../with-fleet.ts';

export function define(command: Command): void {
  command
    .description('give back a tool that was revoked')
    .argument('<tool>')
    .option('--agent <name>', 'to this agent, from which alone it was revoked')
    .action((tool: string, options: { agent?: string }) => {
      const { place, print } = invocation(command);
      return withFleet(place, async (fleet) => {
        const { agent, wasRevoked, stillRevokedFrom } = await grantTool(fleet, { tool, ...options });
        const from = agent ?? 'every agent';
        print({ tool, agent: agent ?? null, revoked: false, stillRevokedFrom }, () =>
          [
            wasRevoked
              ? `${tool} is no longer revoked from ${from}.`
              : `${tool} was not revoked from ${from}. An agent gets a new tool through \`tools\` in its file.`,
            ...stillRevokedFrom.map((other) => `It stays revoked from ${other}.`),
          ].join('\n'),
        );
      });
    });
}
